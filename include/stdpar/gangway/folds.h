// Reductions by any operator, of any type. No identity is known, so each lane starts from its first
// term. The lanes' results are folded in the same way until few are left, and then by the host.
#pragma once

#include "loops.h"

namespace std::__gangway {

/// About as many threads as a large card holds, and the most memory that their results may take.
inline constexpr ptrdiff_t __most_lanes = 1 << 18, __most_lane_bytes = 1 << 26;
/// How many results of one round a lane of the next takes.
inline constexpr ptrdiff_t __fan_in = 32;

/// Lane `k` takes the terms from `k * __spacing` on, by `__step`, that lie within `__reach`.
struct __lanes {
  ptrdiff_t __count, __spacing, __step, __reach;
};

/// On a GPU neighbouring lanes take neighbouring terms, and on the cores each takes a run of them.
inline __lanes __lanes_for(ptrdiff_t __n, ptrdiff_t __most) {
  if (!__gangway::__runs_on_cores())
    return {std::min(__n, __most), 1, std::min(__n, __most), __n};
  const ptrdiff_t __run = __gangway::__parts(__n, std::min(__most, __shares));
  return {__gangway::__parts(__n, __run), __run, 1, __run};
}

template <class _Index, class _Type, class _Op, class _Body>
void __fold_lanes(_Index __n, __lanes __shape, _Type *__results, _Op &__operator, _Body &__body) {
  const ptrdiff_t __count = __shape.__count, __spacing = __shape.__spacing;
  const ptrdiff_t __step = __shape.__step, __reach = __shape.__reach;
#pragma acc parallel loop deviceptr(__results)
  for (ptrdiff_t __lane = 0; __lane < __count; ++__lane) {
    const ptrdiff_t __start = __lane * __spacing;
    const ptrdiff_t __end = __start + __reach < __n ? __start + __reach : __n;
    _Type __total = __body(static_cast<_Index>(__start));
#pragma acc loop seq
    for (ptrdiff_t __i = __start + __step; __i < __end; __i += __step)
      __total = __operator(__total, __body(static_cast<_Index>(__i)));
    __gangway::__construct(__results + __lane, __total);
  }
}

/// Folds at least one term, each of which converts to `_Type`.
template <class _Type, class _Index, class _Op, class _Body>
_Type __fold_terms(_Index __n, _Op &__op, _Body &__body) {
  constexpr ptrdiff_t __few = __remainder<_Type>::__most;
  __lanes __shape = __gangway::__lanes_for(
      __n, std::clamp<ptrdiff_t>(__most_lane_bytes / sizeof(_Type), __few, __most_lanes));
  const __scratch<_Type> __one(__shape.__count);
  const __scratch<_Type> __other(std::max(__few, __gangway::__parts(__shape.__count, __fan_in)));
  _Type *__results = __one.__data(), *__spare = __other.__data();
  __gangway::__fold_lanes(__n, __shape, __results, __op, __body);
  while (__shape.__count > __few) {
    const ptrdiff_t __left = __shape.__count;
    auto __partial = [__results](ptrdiff_t __i) { return __results[__i]; };
    __shape = __gangway::__lanes_for(__left, std::max(__few, __gangway::__parts(__left, __fan_in)));
    __gangway::__fold_lanes(__left, __shape, __spare, __op, __partial);
    std::swap(__results, __spare);
  }
  __remainder<_Type> __rest(__results, __shape.__count);
  _Type __total = __rest[0];
  for (ptrdiff_t __i = 1; __i < __shape.__count; ++__i)
    __total = __op(__total, __rest[__i]);
  return __total;
}

/// `__one` and `__other` are the ranges that the terms are read from.
template <class _Index, class _Type, class _Op, class _Body>
_Type __fold(_Index __n, _Type __init, _Op __op, _Body __body, __extent __one = {},
             __extent __other = {}) {
  using _Term = decay_t<decltype(__body(__n))>;
  if (__n <= 0)
    return __init;
  if constexpr (__is_addition<_Op, _Type, _Term>) {
    return __gangway::__sum(__n, __init, __body);
  } else if constexpr (is_convertible_v<_Term, _Type>) {
    const __inputs __read(__one, __other);
    return __op(__init, __gangway::__fold_terms<_Type>(__n, __op, __body));
  } else { // Only the operator can make the result's type, from two terms.
    if (__n % 2)
      __init = __op(__init, __body(__n - 1));
    auto __pair = [__op, __body = std::move(__body)](_Index __i) mutable -> _Type {
      return __op(__body(2 * __i), __body(2 * __i + 1));
    };
    return __gangway::__fold(__n / 2, __init, __op, std::move(__pair), __one, __other);
  }
}

} // namespace std::__gangway
