// Scans. A sum of numbers in an array is the planner's prefix sum, which reads each element once.
//
// Any other is cut into runs, since its operator need not commute. One kernel totals each run, the
// totals are scanned in the same way, and a last kernel goes through each run from what precedes
// it.
#pragma once

#include "reductions.h"

namespace std::__gangway {

/// The length of a GPU thread's run. Short ones keep a warp's reads close together.
inline constexpr ptrdiff_t __scan_run = 16;

/// Stands for the initial value of an inclusive scan that has none.
struct __nothing {};

template <class _Type, class _Op, class _Source>
void __total_runs(ptrdiff_t __n, ptrdiff_t __run, _Type *__totals, _Op &__operator,
                  _Source &__source) {
  const ptrdiff_t __runs = __gangway::__parts(__n, __run);
#pragma acc parallel loop deviceptr(__totals)
  for (ptrdiff_t __k = 0; __k < __runs; ++__k) {
    const ptrdiff_t __start = __k * __run, __end = __start + __run < __n ? __start + __run : __n;
    _Type __total = __source(__start);
#pragma acc loop seq
    for (ptrdiff_t __i = __start + 1; __i < __end; ++__i)
      __total = __operator(__total, __source(__i));
    __gangway::__construct(__totals + __k, __total);
  }
}

/// `__totals` has been scanned. Each term is read before its result is stored, perhaps over it.
template <bool _IsInclusive, class _Type, class _Init, class _Op, class _Source, class _Sink>
void __scan_runs(ptrdiff_t __n, ptrdiff_t __run, _Type *__totals, _Init __init, _Op &__operator,
                 _Source &__source, _Sink &__sink) {
  const ptrdiff_t __runs = __gangway::__parts(__n, __run);
#pragma acc parallel loop deviceptr(__totals)
  for (ptrdiff_t __k = 0; __k < __runs; ++__k) {
    const ptrdiff_t __start = __k * __run, __end = __start + __run < __n ? __start + __run : __n;
    ptrdiff_t __from = __start;
    _Type __total = __totals[__k > 0 ? __k - 1 : 0];
    if constexpr (!is_same_v<_Init, __nothing>) {
      __total = __k > 0 ? _Type(__operator(__init, __total)) : __init;
    } else if (__k == 0) {
      __total = __source(__from);
      __sink(__from++, __total);
    }
#pragma acc loop seq
    for (ptrdiff_t __i = __from; __i < __end; ++__i) {
      const _Type __next = __operator(__total, __source(__i));
      __sink(__i, _IsInclusive ? __next : __total);
      __total = __next;
    }
  }
}

inline ptrdiff_t __run_for(ptrdiff_t __n) {
  return __gangway::__runs_on_cores() ? std::max<ptrdiff_t>(2, __gangway::__parts(__n, __shares))
                                      : __scan_run;
}

/// For no more values than a remainder holds.
template <class _Type, class _Op>
void __scan_on_host(_Type *__values, ptrdiff_t __n, _Op &__op) {
  __remainder<_Type> __rest(__values, __n);
  for (ptrdiff_t __i = 1; __i < __n; ++__i)
    __rest[__i] = __op(__rest[__i - 1], __rest[__i]);
  __rest.__put_back();
}

/// An inclusive scan of scratch, in place.
template <class _Type, class _Op>
void __scan_totals(_Type *__values, ptrdiff_t __n, _Op &__op);

template <bool _IsInclusive, class _Type, class _Init, class _Op, class _Source, class _Sink>
void __scan_by_runs(ptrdiff_t __n, _Init __init, _Op &__op, _Source &__source, _Sink &__sink) {
  const ptrdiff_t __run = __gangway::__run_for(__n), __runs = __gangway::__parts(__n, __run);
  const __scratch<_Type> __totals(__runs);
  __gangway::__total_runs(__n, __run, __totals.__data(), __op, __source);
  __gangway::__scan_totals(__totals.__data(), __runs, __op);
  __gangway::__scan_runs<_IsInclusive>(__n, __run, __totals.__data(), __init, __op, __source,
                                       __sink);
}

template <class _Type, class _Op>
void __scan_totals(_Type *__values, ptrdiff_t __n, _Op &__op) {
  if (__n <= __remainder<_Type>::__most)
    return __gangway::__scan_on_host(__values, __n, __op);
  auto __source = [__values](ptrdiff_t __i) { return __values[__i]; };
  auto __sink = [__values](ptrdiff_t __i, const _Type &__x) { __values[__i] = __x; };
  __gangway::__scan_by_runs<true, _Type>(__n, __nothing(), __op, __source, __sink);
}

template <bool _IsInclusive, class _Type, class _Term>
void __prefix_sum(ptrdiff_t __n, const _Term *__first, _Type *__result, _Type __total) {
#pragma acc kernels
  for (ptrdiff_t __i = 0; __i < __n; ++__i) {
    const _Type __next = __total + static_cast<_Type>(__first[__i]);
    __result[__i] = _IsInclusive ? __next : __total;
    __total = __next;
  }
}

/// With two names for one array, the planner would have to keep the loop in order.
template <bool _IsInclusive, class _Type>
void __prefix_sum_in_place(ptrdiff_t __n, _Type *__result, _Type __total) {
#pragma acc kernels
  for (ptrdiff_t __i = 0; __i < __n; ++__i) {
    const _Type __next = __total + __result[__i];
    __result[__i] = _IsInclusive ? __next : __total;
    __total = __next;
  }
}

/// Returns false, with nothing done, if the planner's prefix sum does not suit.
template <bool _IsInclusive, class _Type, class _Term, class _Init>
bool __try_prefix_sum(ptrdiff_t __n, const _Term *__first, _Type *__result, _Init __init) {
  if (__gangway::__runs_on_cores())
    return false;
  _Type __total = 0;
  if constexpr (!is_same_v<_Init, __nothing>)
    __total = __init;
  if (is_same_v<_Term, _Type> && static_cast<const void *>(__first) == __result)
    __gangway::__prefix_sum_in_place<_IsInclusive>(__n, __result, __total);
  else
    __gangway::__prefix_sum<_IsInclusive>(__n, __first, __result, __total);
  return true;
}

template <bool _IsInclusive, class _It, class _Out, class _Op, class _Function, class _Init>
_Out __scan(_It __first, _It __last, _Out __result, _Op __op, _Function __function, _Init __init) {
  using _Term = decay_t<decltype(__function(*__first))>;
  using _Type = conditional_t<is_same_v<_Init, __nothing>, _Term, _Init>;
  const ptrdiff_t __n = __last - __first;
  if (__n <= 0)
    return __result;
  if constexpr (__is_addition<_Op, _Type, _Term> && is_same_v<_Function, __itself> &&
                is_pointer_v<decltype(__gangway::__bare(__first))> &&
                is_same_v<decltype(__gangway::__bare(__result)), _Type *>)
    if (__gangway::__try_prefix_sum<_IsInclusive>(__n, __gangway::__bare(__first),
                                                  __gangway::__bare(__result), __init))
      return __gangway::__at(__result, __n);

  const __output __written(__gangway::__extent_of(__result, __n));
  const __input __read(__gangway::__extent_of(__first, __n));
  auto __source = [__first = __gangway::__bare(__first), __function = std::move(__function)](
                      ptrdiff_t __i) mutable { return __function(*__gangway::__at(__first, __i)); };
  auto __sink = [__result = __gangway::__bare(__result)](ptrdiff_t __i, const _Type &__x) {
    *__gangway::__at(__result, __i) = __x;
  };
  __gangway::__scan_by_runs<_IsInclusive, _Type>(__n, __init, __op, __source, __sink);
  return __gangway::__at(__result, __n);
}

template <class _It, class _Out, class _Op = plus<>, class _Init = __nothing>
_Out inclusive_scan(_It __first, _It __last, _Out __result, _Op __op = {}, _Init __init = {}) {
  return __gangway::__scan<true>(__first, __last, __result, std::move(__op), __itself(), __init);
}

template <class _It, class _Out, class _Init, class _Op = plus<>>
_Out exclusive_scan(_It __first, _It __last, _Out __result, _Init __init, _Op __op = {}) {
  return __gangway::__scan<false>(__first, __last, __result, std::move(__op), __itself(), __init);
}

template <class _It, class _Out, class _Op, class _Function, class _Init = __nothing>
_Out transform_inclusive_scan(_It __first, _It __last, _Out __result, _Op __op,
                              _Function __function, _Init __init = {}) {
  return __gangway::__scan<true>(__first, __last, __result, std::move(__op), std::move(__function),
                                 __init);
}

template <class _It, class _Out, class _Init, class _Op, class _Function>
_Out transform_exclusive_scan(_It __first, _It __last, _Out __result, _Init __init, _Op __op,
                              _Function __function) {
  return __gangway::__scan<false>(__first, __last, __result, std::move(__op), std::move(__function),
                                  __init);
}

} // namespace std::__gangway
