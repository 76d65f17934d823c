// The algorithms that treat each element by itself: one kernel each.
#pragma once

#include "loops.h"

namespace std::__gangway {

/// A pointer that is only to be stored. As a number, it is not taken for data that a kernel needs.
template <class _Pointer>
struct __address {
  uintptr_t __bits;
  operator _Pointer() const { return reinterpret_cast<_Pointer>(__bits); }
};

template <class _It, class _Value>
auto __to_store(_Value __value) {
  if constexpr (is_pointer_v<_Value> && is_pointer_v<__element<_It>>)
    return __address<_Value>{reinterpret_cast<uintptr_t>(__value)};
  else
    return __value;
}

template <class _It, class _Size, class _Function>
_It for_each_n(_It __first, _Size __count, _Function __function) {
  const auto __n = __gangway::__counted<_It>(__count);
  __gangway::__each(__n, [__first = __gangway::__bare(__first), __function = std::move(__function)](
                             auto __i) mutable { __function(*__gangway::__at(__first, __i)); });
  return __gangway::__at(__first, __n);
}

template <class _It, class _Function>
void for_each(_It __first, _It __last, _Function __function) {
  __gangway::for_each_n(__first, __last - __first, std::move(__function));
}

template <class _It, class _Out, class _Function>
_Out transform(_It __first, _It __last, _Out __result, _Function __function) {
  const auto __n = __gangway::__length(__first, __last);
  // The results may point into the input, and so must not be taken from a passing copy of it.
  if constexpr (is_pointer_v<__element<_Out>>)
    if (__gangway::__extent_of(__first, __n).__is_absent() &&
        !__gangway::__extent_of(__result, __n).__has_copy())
      return std::transform(__first, __last, __result, std::move(__function));
  if constexpr (__may_coincide<_It, _Out>)
    if (__gangway::__bare(__first) == __gangway::__bare(__result))
      return __gangway::for_each_n(
          __result, __n, [__function = std::move(__function)](auto &__x) mutable {
            __x = __function(static_cast<typename iterator_traits<_It>::reference>(__x));
          });
  __gangway::__each(__n,
                    [__first = __gangway::__bare(__first), __result = __gangway::__bare(__result),
                     __function = std::move(__function)](auto __i) mutable {
                      *__gangway::__at(__result, __i) = __function(*__gangway::__at(__first, __i));
                    });
  return __gangway::__at(__result, __n);
}

/// A transform of two ranges whose output is the first of them, or else the second.
template <bool _IsFirst, class _Reference, class _It, class _Out, class _Index, class _Function>
_Out __update(_Index __n, _It __other, _Out __result, _Function __function) {
  __gangway::__each(__n,
                    [__other = __gangway::__bare(__other), __result = __gangway::__bare(__result),
                     __function = std::move(__function)](auto __i) mutable {
                      _Reference __old = __result[__i];
                      if constexpr (_IsFirst)
                        __result[__i] = __function(__old, *__gangway::__at(__other, __i));
                      else
                        __result[__i] = __function(*__gangway::__at(__other, __i), __old);
                    });
  return __gangway::__at(__result, __n);
}

template <class _It, class _It2, class _Out, class _Function>
_Out transform(_It __first, _It __last, _It2 __first2, _Out __result, _Function __function) {
  const auto __n = __gangway::__length(__first, __last);
  if constexpr (__may_coincide<_It, _Out>)
    if (__gangway::__bare(__first) == __gangway::__bare(__result))
      return __gangway::__update<true, decltype(*__first)>(__n, __first2, __result,
                                                           std::move(__function));
  if constexpr (__may_coincide<_It2, _Out>)
    if (__gangway::__bare(__first2) == __gangway::__bare(__result))
      return __gangway::__update<false, decltype(*__first2)>(__n, __first, __result,
                                                             std::move(__function));
  __gangway::__each(__n, [__first = __gangway::__bare(__first),
                          __first2 = __gangway::__bare(__first2),
                          __result = __gangway::__bare(__result),
                          __function = std::move(__function)](auto __i) mutable {
    *__gangway::__at(__result, __i) =
        __function(*__gangway::__at(__first, __i), *__gangway::__at(__first2, __i));
  });
  return __gangway::__at(__result, __n);
}

template <class _It, class _Size, class _Out>
_Out copy_n(_It __first, _Size __count, _Out __result) {
  const auto __n = __gangway::__counted<_It>(__count);
  __gangway::__each(__n, [__first = __gangway::__bare(__first),
                          __result = __gangway::__bare(__result)](auto __i) {
    *__gangway::__at(__result, __i) = *__gangway::__at(__first, __i);
  });
  return __gangway::__at(__result, __n);
}

template <class _It, class _Out>
_Out copy(_It __first, _It __last, _Out __result) {
  return __gangway::copy_n(__first, __last - __first, __result);
}

template <class _It, class _Out>
_Out move(_It __first, _It __last, _Out __result) {
  return __gangway::transform(__first, __last, __result,
                              [](auto &&__x) -> decltype(auto) { return std::move(__x); });
}

template <class _It, class _Size, class _Value>
_It fill_n(_It __first, _Size __count, _Value __value) {
  const auto __n = __gangway::__counted<_It>(__count);
  __gangway::__each(__n, [__first = __gangway::__bare(__first),
                          __value = __gangway::__to_store<_It>(__value)](auto __i) {
    *__gangway::__at(__first, __i) = __value;
  });
  return __gangway::__at(__first, __n);
}

template <class _It, class _Value>
void fill(_It __first, _It __last, _Value __value) {
  __gangway::fill_n(__first, __last - __first, __value);
}

template <class _It, class _It2>
_It2 swap_ranges(_It __first, _It __last, _It2 __first2) {
  const auto __n = __gangway::__length(__first, __last);
  __gangway::__each(__n, [__first = __gangway::__bare(__first),
                          __first2 = __gangway::__bare(__first2)](auto __i) {
    std::iter_swap(__gangway::__at(__first, __i), __gangway::__at(__first2, __i));
  });
  return __gangway::__at(__first2, __n);
}

template <class _Value>
auto __equal_to(_Value __value) {
  return [__value](const auto &__x) -> bool { return __x == __value; };
}

template <class _Test>
auto __negation(_Test __test) {
  return [__test = std::move(__test)](auto &&__x) mutable -> bool {
    return !__test(std::forward<decltype(__x)>(__x));
  };
}

template <class _It, class _Test, class _Value>
void replace_if(_It __first, _It __last, _Test __test, _Value __value) {
  __gangway::for_each(__first, __last,
                      [__test = std::move(__test),
                       __value = __gangway::__to_store<_It>(__value)](auto &&__x) mutable {
                        if (__test(__x))
                          __x = __value;
                      });
}

template <class _It, class _Value>
void replace(_It __first, _It __last, _Value __old, _Value __value) {
  __gangway::replace_if(__first, __last, __gangway::__equal_to(__old), __value);
}

template <class _It, class _Out, class _Test, class _Value>
_Out replace_copy_if(_It __first, _It __last, _Out __result, _Test __test, _Value __value) {
  const auto __n = __gangway::__length(__first, __last);
  __gangway::__each(__n, [__first = __gangway::__bare(__first),
                          __result = __gangway::__bare(__result), __test = std::move(__test),
                          __value = __gangway::__to_store<_Out>(__value)](auto __i) mutable {
    if (__test(*__gangway::__at(__first, __i)))
      *__gangway::__at(__result, __i) = __value;
    else
      *__gangway::__at(__result, __i) = *__gangway::__at(__first, __i);
  });
  return __gangway::__at(__result, __n);
}

template <class _It, class _Out, class _Value>
_Out replace_copy(_It __first, _It __last, _Out __result, _Value __old, _Value __value) {
  return __gangway::replace_copy_if(__first, __last, __result, __gangway::__equal_to(__old),
                                    __value);
}

template <class _It>
void reverse(_It __first, _It __last) {
  const auto __n = __gangway::__length(__first, __last);
  __gangway::__each(__n / 2, [__first = __gangway::__bare(__first), __n](auto __i) {
    std::iter_swap(__gangway::__at(__first, __i), __gangway::__at(__first, __n - 1 - __i));
  });
}

template <class _It, class _Out>
_Out reverse_copy(_It __first, _It __last, _Out __result) {
  const auto __n = __gangway::__length(__first, __last);
  __gangway::__each(__n, [__first = __gangway::__bare(__first),
                          __result = __gangway::__bare(__result), __n](auto __i) {
    *__gangway::__at(__result, __i) = *__gangway::__at(__first, __n - 1 - __i);
  });
  return __gangway::__at(__result, __n);
}

template <class _It, class _Out>
_Out rotate_copy(_It __first, _It __middle, _It __last, _Out __result) {
  return __gangway::copy(__first, __middle, __gangway::copy(__middle, __last, __result));
}

template <class _It, class _Out, class _Op = minus<>>
_Out adjacent_difference(_It __first, _It __last, _Out __result, _Op __op = {}) {
  const auto __n = __gangway::__length(__first, __last);
  const __input __read(__gangway::__extent_of(__first, __n));
  __gangway::__each(__n, [__first = __gangway::__bare(__first),
                          __result = __gangway::__bare(__result),
                          __op = std::move(__op)](auto __i) mutable {
    if (__i == 0)
      *__gangway::__at(__result, __i) = *__gangway::__at(__first, __i);
    else
      *__gangway::__at(__result, __i) =
          __op(*__gangway::__at(__first, __i), *__gangway::__at(__first, __i - 1));
  });
  return __gangway::__at(__result, __n);
}

} // namespace std::__gangway
