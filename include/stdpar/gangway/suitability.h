// Whether the arguments of an algorithm suit its device form, and if not, why.
#pragma once

#include "iterators.h"
#include "policies.h"

#include <string>
#include <vector>

namespace std::__gangway {

template <class _Type, class = void>
inline constexpr bool __is_iterator = false;
template <class _Type>
inline constexpr bool
    __is_iterator<_Type, void_t<typename iterator_traits<_Type>::iterator_category>> =
        !is_function_v<remove_pointer_t<_Type>>;

template <class _It>
constexpr bool __is_random_access() {
#if __cplusplus >= 202002L
  if (random_access_iterator<_It>) // The older category of a view's iterator may say less.
    return true;
#endif
  return is_base_of_v<random_access_iterator_tag, typename iterator_traits<_It>::iterator_category>;
}

/// Whether a kernel can copy it with no allocation, and leave it in scratch with no destructor.
template <class _Type>
inline constexpr bool __is_plain =
    is_trivially_copy_constructible_v<_Type> && is_trivially_destructible_v<_Type>;

/// The C++ library allocates the characters of a string itself, so they are not managed.
template <class _Type>
inline constexpr bool __is_string = false;
template <class... _Parts>
inline constexpr bool __is_string<basic_string<_Parts...>> = true;

/// Which elements an algorithm copies, assigns or compares by itself. Those must be plain.
enum class __handles { __none, __results, __all };

template <class _It>
constexpr const char *__objection_to_range(bool __is_handled) {
  using _Element = __element<_It>;
  if constexpr (!__gangway::__is_random_access<_It>())
    return "an iterator is not random-access";
  else if (__is_among<_It, vector<bool>::iterator, reverse_iterator<vector<bool>::iterator>>)
    return "the elements of a vector<bool> share their bytes";
  else if (is_same_v<_Element, long double>)
    return "a GPU has no long double";
  else if (__is_string<_Element>)
    return "strings are not in managed memory";
  else if (__is_handled && !__is_plain<_Element>)
    return "its elements have a copy constructor or a destructor";
  return nullptr;
}

template <class _Type, class _First>
constexpr const char *__objection_to(bool __is_handled) {
  // In a range of pointers, such an argument is a value to find or to store.
  if constexpr (is_pointer_v<_Type> && is_pointer_v<__element<_First>> &&
                is_convertible_v<_Type, __element<_First>>)
    return nullptr;
  else if constexpr (__is_iterator<_Type>)
    return __gangway::__objection_to_range<_Type>(__is_handled);
  else
    return is_same_v<_Type, long double> ? "a GPU has no long double" : nullptr;
}

/// Null if there is none.
template <__handles _Handles, class _Result, class _First, class... _Rest>
constexpr const char *__objection() {
  for (const char *__reason :
       {__gangway::__objection_to_range<_First>(_Handles == __handles::__all),
        __gangway::__objection_to<_Rest, _First>(_Handles == __handles::__all)...})
    if (__reason)
      return __reason;
  if constexpr (_Handles == __handles::__none || is_void_v<_Result>)
    return nullptr;
  else if constexpr (__is_iterator<_Result>)
    return __gangway::__objection_to<_Result, _First>(true);
  else
    return __is_plain<_Result> ? nullptr : "its result has a copy constructor or a destructor";
}

} // namespace std::__gangway
