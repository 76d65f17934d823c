// The emulator's clock, and its arithmetic with a chosen rounding.
#include "abi/gangway_emulator.h"
#include "abi/gangway_simt.h"

#include <array>
#include <cfenv>
#include <chrono>
#include <cmath>

namespace {

template <typename Real>
Real rounded(std::int32_t how, Real x, Real y, Real z) {
#pragma STDC FENV_ACCESS ON
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  const int before = std::fegetround();
  std::fesetround(modes.at(how % modes.size()));
  Real result = 0;
  switch (how / modes.size()) {
  case GW_ADD: result = x + y; break;
  case GW_MULTIPLY: result = x * y; break;
  case GW_DIVIDE: result = x / y; break;
  case GW_ROOT: result = std::sqrt(x); break;
  default: result = std::fma(x, y, z);
  }
  std::fesetround(before);
  return result;
}

} // namespace

float gw_emu_rounded_float(std::int32_t how, float x, float y, float z) {
  return rounded(how, x, y, z);
}

double gw_emu_rounded_double(std::int32_t how, double x, double y, double z) {
  return rounded(how, x, y, z);
}

std::int64_t gw_emu_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
