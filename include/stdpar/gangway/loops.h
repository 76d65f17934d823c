// The constructs that all the algorithms are made of.
//
// Each takes a lambda that holds the iterators and the user's functions by value. The planner
// inlines it, and makes variables of its members, so it sees the loop that one would write by hand.
#pragma once

#include "memory.h"

#include <functional>

namespace std::__gangway {

template <class _Index, class _Body>
void __each(_Index __n, _Body &&__body) {
  if (__n <= 0)
    return;
#pragma acc parallel loop
  for (_Index __i = 0; __i < __n; ++__i)
    __body(__i);
}

/// The least index that passes, or `__n`.
template <class _Index, class _Body>
_Index __first_index(_Index __n, _Body &&__body) {
  if (__n <= 0)
    return __n;
  _Index __least = __n;
#pragma acc parallel loop reduction(min : __least)
  for (_Index __i = 0; __i < __n; ++__i) {
    const _Index __found = __body(__i) ? __i : __n;
    __least = __found < __least ? __found : __least;
  }
  return __least;
}

template <class _Index, class _Type, class _Body>
_Type __sum(_Index __n, _Type __total, _Body &__body) {
#pragma acc parallel loop reduction(+ : __total)
  for (_Index __i = 0; __i < __n; ++__i)
    __total += __body(__i);
  return __total;
}

/// Whether a sum of the planner's can stand for `_Op`.
template <class _Op, class _Type, class _Term>
inline constexpr bool __is_addition =
    is_arithmetic_v<_Type> && !is_same_v<_Type, bool> && sizeof(_Type) <= 8 &&
    is_arithmetic_v<_Term> && (is_floating_point_v<_Type> || is_integral_v<_Term>) &&
    (is_same_v<_Op, plus<_Type>> || is_same_v<_Op, plus<>>);

inline ptrdiff_t __parts(ptrdiff_t __n, ptrdiff_t __size) { return (__n + __size - 1) / __size; }

/// How many shares the cores get. It is fixed, so that results do not depend on the machine.
inline constexpr ptrdiff_t __shares = 256;

} // namespace std::__gangway
