// The iterators of `views::iota`, as the algorithms see them.
//
// Their own steps are taken in a wider type, which hides subscripts from the planner, and their
// category is not one that the serial algorithms all take. So each is swapped for a counter as it
// comes in, and back if it is the result.
#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>
#if __cplusplus >= 202002L
#include <ranges>
#endif

namespace std::__gangway {

template <class _It>
inline constexpr bool __counts_ints = false;

/// What an algorithm is given in the place of an argument.
template <class _Type>
_Type &&__admitted(_Type &__argument) {
  return std::move(__argument);
}

/// What the caller gets for an algorithm's result.
template <class _Result>
_Result __restored(_Result __result) {
  return __result;
}

#if __cplusplus >= 202002L
template <class _Number>
struct __counter {
  using iterator_category = random_access_iterator_tag;
  using value_type = _Number;
  using difference_type = ptrdiff_t;
  using pointer = void;
  using reference = _Number;

  _Number operator*() const { return __value; }
  _Number operator[](ptrdiff_t __i) const { return *(*this + __i); }
  template <integral _Index>
  __counter operator+(_Index __i) const {
    return {static_cast<_Number>(__value + __i)};
  }
  __counter operator-(ptrdiff_t __i) const { return *this + -__i; }
  ptrdiff_t operator-(__counter __other) const {
    return static_cast<ptrdiff_t>(static_cast<size_t>(__value) -
                                  static_cast<size_t>(__other.__value));
  }
  __counter &operator+=(ptrdiff_t __i) { return *this = *this + __i; }
  __counter &operator-=(ptrdiff_t __i) { return *this = *this - __i; }
  __counter &operator++() { return *this += 1; }
  __counter &operator--() { return *this -= 1; }
  __counter operator++(int) { return ++*this - 1; }
  __counter operator--(int) { return --*this + 1; }
  auto operator<=>(const __counter &) const = default;

  _Number __value;
};

template <>
inline constexpr bool __counts_ints<__counter<int>> = true;

template <class _It, class _Bound>
concept __is_of_iota =
    same_as<_It, ranges::iterator_t<ranges::iota_view<iter_value_t<_It>, _Bound>>>;

template <class _It>
concept __is_iota = integral<iter_value_t<_It>> && (__is_of_iota<_It, iter_value_t<_It>> ||
                                                    __is_of_iota<_It, unreachable_sentinel_t>);

template <__is_iota _It>
__counter<iter_value_t<_It>> __admitted(_It &__it) {
  return {*__it};
}

template <__is_iota _Result, class _Number>
_Result __restored(__counter<_Number> __it) {
  if constexpr (__is_of_iota<_Result, _Number>)
    return ranges::iota_view<_Number, _Number>(*__it, *__it).begin();
  else
    return ranges::iota_view<_Number>(*__it).begin();
}

template <class _Result, class _It, class _It2>
  requires(!same_as<_Result, pair<_It, _It2>>)
_Result __restored(pair<_It, _It2> __both) {
  return {__gangway::__restored<typename _Result::first_type>(__both.first),
          __gangway::__restored<typename _Result::second_type>(__both.second)};
}
#endif

} // namespace std::__gangway
