// The body of gw_may_overlap, which the compiler and the runtime share.
#pragma once

#include "abi/gangway_overlap.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace gangway {

/// Fixes the variable of the largest factor first. Subscripts of separate dimensions leave it one
/// or two choices, so the search is short; where it is not, the answer is "maybe".
class OverlapSolver {
public:
  static bool mayOverlap(std::span<gw_term> terms, std::int64_t low, std::int64_t high) {
    for (gw_term &term : terms) {
      if (term.low > term.high || (term.nonzero && term.low == 0 && term.high == 0))
        return false;
      if (term.factor == INT64_MIN || term.low < -largestIndex || term.high > largestIndex)
        return true;
      if (term.factor < 0)
        term = {-term.factor, -term.high, -term.low, term.nonzero};
    }
    std::ranges::sort(terms, [](const gw_term &first, const gw_term &second) {
      return std::pair(first.factor, first.nonzero) > std::pair(second.factor, second.nonzero);
    });
    size_t count = 0;
    for (const gw_term &term : terms) {
      gw_term *previous = count ? &terms[count - 1] : nullptr;
      if (previous && previous->factor == term.factor && !previous->nonzero) {
        previous->low += term.low;
        previous->high += term.high;
      } else if (term.factor != 0) {
        terms[count++] = term;
      }
    }
    return OverlapSolver().search(terms.first(count), low, high);
  }

  /// Stands for the trip count of a loop when it is unknown.
  static constexpr std::int64_t largestIndex = std::int64_t{1} << 48;

private:
  __extension__ using Wide = __int128;

  static Wide floorDivide(Wide value, Wide by) { return (value / by) - (value % by < 0 ? 1 : 0); }
  static Wide ceilDivide(Wide value, Wide by) { return -floorDivide(-value, by); }

  bool search(std::span<const gw_term> terms, Wide low, Wide high) {
    if (terms.empty())
      return low <= 0 && high >= 0;
    const gw_term &first = terms.front();
    std::int64_t divisor = first.factor;
    Wide restLow = 0;
    Wide restHigh = 0;
    for (const gw_term &term : terms.subspan(1)) {
      divisor = std::gcd(divisor, term.factor);
      restLow += Wide{term.factor} * term.low;
      restHigh += Wide{term.factor} * term.high;
    }
    if (ceilDivide(low, divisor) > floorDivide(high, divisor))
      return false;
    const Wide last = std::min<Wide>(first.high, floorDivide(high - restLow, first.factor));
    for (Wide index = std::max<Wide>(first.low, ceilDivide(low - restHigh, first.factor));
         index <= last; ++index) {
      const Wide used = index * first.factor;
      if ((index != 0 || !first.nonzero) &&
          (--steps < 0 || search(terms.subspan(1), low - used, high - used)))
        return true;
    }
    return false;
  }

  int steps = 256;
};

} // namespace gangway
