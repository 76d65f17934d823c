// Iterators as kernels take them: in the forms whose addresses the planner can follow.
#pragma once

#include "counters.h"

#include <climits>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <type_traits>

namespace std::__gangway {

template <class _It>
using __element = typename iterator_traits<_It>::value_type;
template <class _It>
using __difference = typename iterator_traits<_It>::difference_type;

/// The type of a loop's variable. A conversion to a narrower type would hide the subscripts.
template <class _It>
using __index =
    conditional_t<is_same_v<__difference<_It>, int> || __counts_ints<_It>, int, ptrdiff_t>;

/// What a kernel holds in the place of an iterator.
template <class _It>
_It __bare(_It __it) {
  return __it;
}

#ifdef __GLIBCXX__
template <class _Type, class _Owner>
_Type *__bare(__gnu_cxx::__normal_iterator<_Type *, _Owner> __it) {
  return __it.base();
}
#endif

/// An iterator, not an element: a counting iterator may give a reference to its own member.
template <class _It, class _Index>
_It __at(_It __first, _Index __i) {
  return __first + static_cast<conditional_t<__counts_ints<_It>, _Index, __difference<_It>>>(__i);
}

/// Whether an input may be the output's very elements. A kernel is quicker with one name for those.
template <class _It, class _Out>
inline constexpr bool __may_coincide = is_pointer_v<decltype(__gangway::__bare(declval<_It>()))> &&
                                       is_pointer_v<decltype(__gangway::__bare(declval<_Out>()))> &&
                                       is_same_v<__element<_It>, __element<_Out>>;

/// How many elements a count stands for.
template <class _It, class _Size>
__index<_It> __counted(_Size __count) {
  const auto __n = static_cast<ptrdiff_t>(__count);
  if (is_same_v<__index<_It>, int> && __n > INT_MAX) {
    std::fputs("gangway: a parallel algorithm has more elements than its iterator's 'int' can "
               "count; count in 'long'\n",
               stderr);
    std::abort();
  }
  return __n > 0 ? static_cast<__index<_It>>(__n) : 0;
}

template <class _It>
__index<_It> __length(_It __first, _It __last) {
  return __gangway::__counted<_It>(__last - __first);
}

} // namespace std::__gangway
