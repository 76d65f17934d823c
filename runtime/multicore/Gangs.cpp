#include "runtime/multicore/Gangs.h"

#include <algorithm>

namespace gangway::runtime {
namespace {

/// With this many gangs each, the cores end within a gang's time of each other.
constexpr std::int64_t mostGangsOfCore = 32;
/// Gangs that reduce take tickets one by one, which shows if a loop has less work than was
/// estimated.
constexpr std::int64_t mostReducingGangsOfCore = 8;
/// Each gang's private arrays are new to the cache, so a core gets only as many as fit in this.
constexpr std::int64_t privateBytesOfCore = std::int64_t{32} << 10;

std::int64_t gangsOfCore(const gw_shape &shape, int cores, std::int64_t rounds) {
  if (rounds <= 0 || cores == 1 || shape.axes[0].work / 2 < std::int64_t{cores} * rounds)
    return 1;
  const std::int64_t bytes = shape.private_gang_bytes + shape.private_thread_bytes;
  return std::clamp<std::int64_t>(
      std::min(shape.axes[0].work / cores / rounds,
               privateBytesOfCore / std::max<std::int64_t>(bytes, 1)),
      1, shape.partial_bytes > 0 ? mostReducingGangsOfCore : mostGangsOfCore);
}

} // namespace

std::array<std::int64_t, 3> cpuGangs(const gw_shape &shape, int cores, std::int64_t rounds) {
  std::array<std::int64_t, 3> gangs{};
  std::int64_t budget = cores * gangsOfCore(shape, cores, rounds);
  for (int i = 0; i < 3; ++i) {
    gangs[i] = std::max<std::int64_t>(shape.axes[i].gangs, 1);
    budget = std::max<std::int64_t>(budget / gangs[i], 1);
  }
  for (int i = 2; i >= 0; --i) {
    const gw_axis &axis = shape.axes[i];
    if (axis.gangs > 0)
      continue;
    gangs[i] = axis.work < 0 ? budget : std::clamp<std::int64_t>(axis.work, 1, budget);
    budget /= gangs[i];
  }
  return gangs;
}

} // namespace gangway::runtime
