// A stable merge sort. Each thread sorts a short run, and then each kernel doubles the runs'
// length. A thread makes one piece of a merged run, whose start in the two halves it finds by
// bisection.
#pragma once

#include "elementwise.h"

namespace std::__gangway {

/// The length of the first runs, and the longest piece of a GPU's thread and of a core. A piece
/// must lie within one merged run, so all are powers of two.
inline constexpr ptrdiff_t __first_run = 8, __thread_piece = 8, __core_piece = 4096;

inline ptrdiff_t __longest_piece() {
  return __gangway::__runs_on_cores() ? __core_piece : __thread_piece;
}

/// Calls `__put(index, element)` for the places from `__start` to `__end` of the merged ranges.
template <class _It, class _It2, class _Less, class _Put>
void __merge_piece(_It __left, ptrdiff_t __lefts, _It2 __right, ptrdiff_t __rights,
                   ptrdiff_t __start, ptrdiff_t __end, _Less &__less, _Put __put) {
  const auto __precedes = [&](ptrdiff_t __r, ptrdiff_t __l) -> bool {
    return __less(*__gangway::__at(__right, __r), *__gangway::__at(__left, __l));
  };
  ptrdiff_t __l = __start > __rights ? __start - __rights : 0;
  for (ptrdiff_t __high = __start < __lefts ? __start : __lefts; __l < __high;) {
    const ptrdiff_t __middle = (__l + __high) / 2;
    if (__precedes(__start - 1 - __middle, __middle))
      __high = __middle;
    else
      __l = __middle + 1;
  }
  for (ptrdiff_t __i = __start; __i < __end; ++__i) {
    const ptrdiff_t __r = __i - __l;
    if (__l == __lefts || (__r < __rights && __precedes(__r, __l)))
      __put(__i, *__gangway::__at(__right, __r));
    else
      __put(__i, *__gangway::__at(__left, __l++));
  }
}

template <class _It, class _It2, class _Out, class _Less = less<>>
_Out merge(_It __first, _It __last, _It2 __first2, _It2 __last2, _Out __result, _Less __less = {}) {
  const ptrdiff_t __n = __last - __first, __m = __last2 - __first2;
  if (__n == 0 || __m == 0)
    return __gangway::copy(__first2, __last2, __gangway::copy(__first, __last, __result));
  const __output __written(__gangway::__extent_of(__result, __n + __m));
  const __inputs __read(__gangway::__extent_of(__first, __n),
                        __gangway::__extent_of(__first2, __m));
  const ptrdiff_t __piece = __gangway::__longest_piece();
  __gangway::__each(__gangway::__parts(__n + __m, __piece),
                    [__first = __gangway::__bare(__first), __first2 = __gangway::__bare(__first2),
                     __result = __gangway::__bare(__result), __less = std::move(__less), __n, __m,
                     __piece](ptrdiff_t __k) mutable {
                      __gangway::__merge_piece(__first, __n, __first2, __m, __k * __piece,
                                               std::min((__k + 1) * __piece, __n + __m), __less,
                                               [&](ptrdiff_t __i, auto &&__x) {
                                                 *__gangway::__at(__result, __i) = __x;
                                               });
                    });
  return __gangway::__at(__result, __n + __m);
}

/// Sorts each of the first runs, by insertion, into `__sorted`.
template <class _It, class _Type, class _Less>
void __sort_runs(_It __first, ptrdiff_t __n, _Type *__sorted, _Less __less) {
  __gangway::__each(__gangway::__parts(__n, __first_run), [__first = __gangway::__bare(__first),
                                                           __sorted, __less = std::move(__less),
                                                           __n](ptrdiff_t __k) mutable {
    const ptrdiff_t __start = __k * __first_run, __end = std::min(__start + __first_run, __n);
    for (ptrdiff_t __i = __start; __i < __end; ++__i) {
      _Type __x = *__gangway::__at(__first, __i);
      ptrdiff_t __j = __i;
      for (; __j > __start && __less(__x, __sorted[__j - 1]); --__j)
        __gangway::__construct(__sorted + __j, __sorted[__j - 1]);
      __gangway::__construct(__sorted + __j, __x);
    }
  });
}

template <class _Type, class _Less>
void __merge_runs(_Type *__runs, ptrdiff_t __n, ptrdiff_t __run, _Type *__merged, _Less __less) {
  const ptrdiff_t __piece = std::min(__gangway::__longest_piece(), 2 * __run);
  __gangway::__each(__gangway::__parts(__n, __piece), [__runs, __merged, __less = std::move(__less),
                                                       __n, __run, __piece](ptrdiff_t __k) mutable {
    const ptrdiff_t __start = __k * __piece, __end = std::min(__start + __piece, __n);
    const ptrdiff_t __left = __start & -(2 * __run), __right = std::min(__left + __run, __n);
    __gangway::__merge_piece(__runs + __left, __right - __left, __runs + __right,
                             std::min(__right + __run, __n) - __right, __start - __left,
                             __end - __left, __less, [&](ptrdiff_t __i, const _Type &__x) {
                               __gangway::__construct(__merged + __left + __i, __x);
                             });
  });
}

template <class _It, class _Less = less<>>
void stable_sort(_It __first, _It __last, _Less __less = {}) {
  const ptrdiff_t __n = __last - __first;
  if (__n < 2)
    return;
  const __output __written(__gangway::__extent_of(__first, __n));
  const __scratch<__element<_It>> __one(__n), __other(__n);
  __element<_It> *__runs = __one.__data(), *__spare = __other.__data();
  __gangway::__sort_runs(__first, __n, __runs, __less);
  for (ptrdiff_t __run = __first_run; __run < __n; __run *= 2) {
    __gangway::__merge_runs(__runs, __n, __run, __spare, __less);
    std::swap(__runs, __spare);
  }
  __gangway::copy_n(__runs, __n, __first);
}

template <class _It, class _Less = less<>>
void sort(_It __first, _It __last, _Less __less = {}) {
  __gangway::stable_sort(__first, __last, std::move(__less));
}

} // namespace std::__gangway
