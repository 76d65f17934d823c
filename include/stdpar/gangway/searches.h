// The algorithms that look for the first place where something holds. Every place is tested.
#pragma once

#include "elementwise.h"
#include "suitability.h"

#include <utility>

namespace std::__gangway {

template <class _It, class _Test>
_It find_if(_It __first, _It __last, _Test __test) {
  return __gangway::__at(__first,
                         __gangway::__first_index(__gangway::__length(__first, __last),
                                                  [__first = __gangway::__bare(__first),
                                                   __test = std::move(__test)](auto __i) mutable {
                                                    return __test(*__gangway::__at(__first, __i));
                                                  }));
}

template <class _It, class _Test>
_It find_if_not(_It __first, _It __last, _Test __test) {
  return __gangway::find_if(__first, __last, __gangway::__negation(std::move(__test)));
}

template <class _It, class _Value>
_It find(_It __first, _It __last, _Value __value) {
  return __gangway::find_if(__first, __last, __gangway::__equal_to(__value));
}

template <class _It, class _Test>
bool any_of(_It __first, _It __last, _Test __test) {
  return __gangway::find_if(__first, __last, std::move(__test)) != __last;
}

template <class _It, class _Test>
bool none_of(_It __first, _It __last, _Test __test) {
  return !__gangway::any_of(__first, __last, std::move(__test));
}

template <class _It, class _Test>
bool all_of(_It __first, _It __last, _Test __test) {
  return !__gangway::any_of(__first, __last, __gangway::__negation(std::move(__test)));
}

template <class _It, class _Test>
bool is_partitioned(_It __first, _It __last, _Test __test) {
  return __gangway::none_of(__gangway::find_if_not(__first, __last, __test), __last, __test);
}

/// The first of `__n` places at which the two ranges' elements give `_Outcome`, or `__n`.
template <bool _Outcome, class _Index, class _It, class _It2, class _Test>
_Index __first_pair(_Index __n, _It __first, _It2 __first2, _Test __test) {
  return __gangway::__first_index(__n, [__first = __gangway::__bare(__first),
                                        __first2 = __gangway::__bare(__first2),
                                        __test = std::move(__test)](auto __i) mutable {
    return static_cast<bool>(
               __test(*__gangway::__at(__first, __i), *__gangway::__at(__first2, __i))) == _Outcome;
  });
}

template <class _It, class _It2, class _Same = equal_to<>,
          enable_if_t<!__is_iterator<_Same>, int> = 0>
pair<_It, _It2> mismatch(_It __first, _It __last, _It2 __first2, _Same __same = {}) {
  const auto __i = __gangway::__first_pair<false>(__gangway::__length(__first, __last), __first,
                                                  __first2, std::move(__same));
  return {__gangway::__at(__first, __i), __gangway::__at(__first2, __i)};
}

template <class _It, class _It2, class _Same = equal_to<>>
pair<_It, _It2> mismatch(_It __first, _It __last, _It2 __first2, _It2 __last2, _Same __same = {}) {
  const auto __n = std::min<ptrdiff_t>(__last - __first, __last2 - __first2);
  return __gangway::mismatch(__first, __gangway::__at(__first, __n), __first2, std::move(__same));
}

template <class _It, class _It2, class _Same = equal_to<>,
          enable_if_t<!__is_iterator<_Same>, int> = 0>
bool equal(_It __first, _It __last, _It2 __first2, _Same __same = {}) {
  return __gangway::mismatch(__first, __last, __first2, std::move(__same)).first == __last;
}

template <class _It, class _It2, class _Same = equal_to<>>
bool equal(_It __first, _It __last, _It2 __first2, _It2 __last2, _Same __same = {}) {
  return __gangway::__length(__first, __last) == __gangway::__length(__first2, __last2) &&
         __gangway::equal(__first, __last, __first2, std::move(__same));
}

template <class _It, class _Test = equal_to<>>
_It adjacent_find(_It __first, _It __last, _Test __test = {}) {
  const auto __pairs = __gangway::__length(__first, __last) - 1;
  if (__pairs <= 0)
    return __last;
  const auto __i = __gangway::__first_pair<true>(__pairs, __first, __gangway::__at(__first, 1),
                                                 std::move(__test));
  return __i == __pairs ? __last : __gangway::__at(__first, __i);
}

template <class _It, class _Less = less<>>
_It is_sorted_until(_It __first, _It __last, _Less __less = {}) {
  const _It __before = __gangway::adjacent_find(
      __first, __last,
      [__less = std::move(__less)](auto &&__a, auto &&__b) mutable { return __less(__b, __a); });
  return __before == __last ? __last : __gangway::__at(__before, 1);
}

template <class _It, class _Less = less<>>
bool is_sorted(_It __first, _It __last, _Less __less = {}) {
  return __gangway::is_sorted_until(__first, __last, std::move(__less)) == __last;
}

template <class _It, class _It2, class _Same = equal_to<>>
_It search(_It __first, _It __last, _It2 __first2, _It2 __last2, _Same __same = {}) {
  const ptrdiff_t __n = __last - __first, __m = __last2 - __first2;
  if (__m == 0 || __m > __n)
    return __m == 0 ? __first : __last;
  const __inputs __read(__gangway::__extent_of(__first, __n),
                        __gangway::__extent_of(__first2, __m));
  const ptrdiff_t __place = __gangway::__first_index(
      __n - __m + 1, [__first = __gangway::__bare(__first), __first2 = __gangway::__bare(__first2),
                      __same = std::move(__same), __m](ptrdiff_t __i) mutable {
        for (ptrdiff_t __j = 0; __j < __m; ++__j)
          if (!__same(*__gangway::__at(__first, __i + __j), *__gangway::__at(__first2, __j)))
            return false;
        return true;
      });
  return __place > __n - __m ? __last : __gangway::__at(__first, __place);
}

template <class _It, class _It2, class _Same = equal_to<>>
_It find_first_of(_It __first, _It __last, _It2 __first2, _It2 __last2, _Same __same = {}) {
  const ptrdiff_t __n = __last - __first, __m = __last2 - __first2;
  const __inputs __read(__gangway::__extent_of(__first, __n),
                        __gangway::__extent_of(__first2, __m));
  return __gangway::find_if(__first, __last,
                            [__first2 = __gangway::__bare(__first2), __same = std::move(__same),
                             __m](auto &&__x) mutable {
                              for (ptrdiff_t __j = 0; __j < __m; ++__j)
                                if (__same(__x, *__gangway::__at(__first2, __j)))
                                  return true;
                              return false;
                            });
}

} // namespace std::__gangway
