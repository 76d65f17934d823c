// The algorithms that pick elements out, and keep their order. One kernel tests each element once,
// and counts those of each run that pass. A scan of the counts tells another where to move them.
#pragma once

#include "scans.h"

namespace std::__gangway {

class __selection {
public:
  /// `__test` is given each index.
  template <class _Test>
  __selection(ptrdiff_t __n, _Test __test)
      : __n(__n), __run(__gangway::__run_for(__n)), __runs(__gangway::__parts(__n, __run)),
        __verdicts(__n), __totals(__runs) {
    if (__n == 0)
      return;
    ptrdiff_t *__counts = __totals.__data();
    __gangway::__each(__runs, [__passes = __verdicts.__data(), __counts, __test = std::move(__test),
                               __n, __run = __run](ptrdiff_t __k) mutable {
      const ptrdiff_t __end = std::min((__k + 1) * __run, __n);
      ptrdiff_t __found = 0;
#pragma acc loop seq
      for (ptrdiff_t __i = __k * __run; __i < __end; ++__i)
        __found += __passes[__i] = static_cast<bool>(__test(__i));
      __counts[__k] = __found;
    });
    plus<> __add;
    if (__runs <= __remainder<ptrdiff_t>::__most)
      __gangway::__scan_on_host(__counts, __runs, __add);
    else
      __gangway::__prefix_sum_in_place<true>(__runs, __counts, ptrdiff_t(0));
    ::acc_memcpy_from_device(&__count, __counts + __runs - 1, sizeof __count);
  }

  /// Calls `__move(index, passed, rank)`, where the rank is among the elements of its own kind.
  template <class _Move>
  void __distribute(_Move __move) const {
    __gangway::__each(__runs, [__passes = __verdicts.__data(), __counts = __totals.__data(), __move,
                               __n = __n, __run = __run](ptrdiff_t __k) {
      const ptrdiff_t __end = std::min((__k + 1) * __run, __n);
      ptrdiff_t __before = __k > 0 ? __counts[__k - 1] : 0;
#pragma acc loop seq
      for (ptrdiff_t __i = __k * __run; __i < __end; ++__i) {
        const bool __passed = __passes[__i];
        __move(__i, __passed, __passed ? __before : __i - __before);
        __before += __passed;
      }
    });
  }

  template <class _It, class _Out>
  _Out __copy(_It __first, _Out __result) const {
    const __output __written(__gangway::__extent_of(__result, __count));
    if (__count > 0)
      __distribute([__first = __gangway::__bare(__first), __result = __gangway::__bare(__result)](
                       ptrdiff_t __i, bool __passed, ptrdiff_t __rank) {
        if (__passed)
          *__gangway::__at(__result, __rank) = *__gangway::__at(__first, __i);
      });
    return __gangway::__at(__result, __count);
  }

  /// Puts those that passed first, and with `_KeepsRest` the others after them.
  template <bool _KeepsRest, class _It>
  _It __gather(_It __first) const {
    const ptrdiff_t __kept = _KeepsRest ? __n : __count;
    if (__kept == 0)
      return __first;
    const __scratch<__element<_It>> __spare(__kept);
    __distribute([__first = __gangway::__bare(__first), __moved = __spare.__data(),
                  __count = __count](ptrdiff_t __i, bool __passed, ptrdiff_t __rank) {
      if (__passed || _KeepsRest)
        __gangway::__construct<__element<_It>>(__moved + (__passed ? __rank : __count + __rank),
                                               *__gangway::__at(__first, __i));
    });
    __gangway::copy_n(__spare.__data(), __kept, __first);
    return __gangway::__at(__first, __count);
  }

  ptrdiff_t __passed() const { return __count; }

private:
  ptrdiff_t __n, __run, __runs, __count = 0;
  __scratch<bool> __verdicts;
  __scratch<ptrdiff_t> __totals;
};

template <class _It, class _Test>
auto __of_element(_It __first, _Test __test) {
  return [__first = __gangway::__bare(__first), __test = std::move(__test)](ptrdiff_t __i) mutable {
    return __test(*__gangway::__at(__first, __i));
  };
}

template <class _It, class _Same>
auto __starts_run(_It __first, _Same __same) {
  return [__first = __gangway::__bare(__first), __same = std::move(__same)](ptrdiff_t __i) mutable {
    return __i == 0 || !__same(*__gangway::__at(__first, __i - 1), *__gangway::__at(__first, __i));
  };
}

template <class _It, class _Out, class _Test>
_Out copy_if(_It __first, _It __last, _Out __result, _Test __test) {
  const ptrdiff_t __n = __last - __first;
  const __input __read(__gangway::__extent_of(__first, __n));
  return __selection(__n, __gangway::__of_element(__first, std::move(__test)))
      .__copy(__first, __result);
}

template <class _It, class _Out, class _Test>
_Out remove_copy_if(_It __first, _It __last, _Out __result, _Test __test) {
  return __gangway::copy_if(__first, __last, __result, __gangway::__negation(std::move(__test)));
}

template <class _It, class _Out, class _Value>
_Out remove_copy(_It __first, _It __last, _Out __result, _Value __value) {
  return __gangway::remove_copy_if(__first, __last, __result, __gangway::__equal_to(__value));
}

template <class _It, class _Out, class _Same = equal_to<>>
_Out unique_copy(_It __first, _It __last, _Out __result, _Same __same = {}) {
  const ptrdiff_t __n = __last - __first;
  const __input __read(__gangway::__extent_of(__first, __n));
  return __selection(__n, __gangway::__starts_run(__first, std::move(__same)))
      .__copy(__first, __result);
}

template <class _It, class _Out, class _Out2, class _Test>
pair<_Out, _Out2> partition_copy(_It __first, _It __last, _Out __result, _Out2 __result2,
                                 _Test __test) {
  const ptrdiff_t __n = __last - __first;
  const __input __read(__gangway::__extent_of(__first, __n));
  const __selection __chosen(__n, __gangway::__of_element(__first, std::move(__test)));
  const ptrdiff_t __count = __chosen.__passed();
  const __output __written(__gangway::__extent_of(__result, __count));
  const __output __written2(__gangway::__extent_of(__result2, __n - __count));
  // An output that gets nothing may lead nowhere.
  if (__count == 0 || __count == __n)
    return {__gangway::copy_n(__first, __count, __result),
            __gangway::copy_n(__first, __n - __count, __result2)};
  __chosen.__distribute(
      [__first = __gangway::__bare(__first), __result = __gangway::__bare(__result),
       __result2 = __gangway::__bare(__result2)](ptrdiff_t __i, bool __passed, ptrdiff_t __rank) {
        if (__passed)
          *__gangway::__at(__result, __rank) = *__gangway::__at(__first, __i);
        else
          *__gangway::__at(__result2, __rank) = *__gangway::__at(__first, __i);
      });
  return {__gangway::__at(__result, __count), __gangway::__at(__result2, __n - __count)};
}

template <bool _KeepsRest, class _It, class _Test>
_It __select_in_place(_It __first, _It __last, _Test __test) {
  const ptrdiff_t __n = __last - __first;
  const __output __written(__gangway::__extent_of(__first, __n));
  return __selection(__n, std::move(__test)).__gather<_KeepsRest>(__first);
}

template <class _It, class _Test>
_It remove_if(_It __first, _It __last, _Test __test) {
  return __gangway::__select_in_place<false>(
      __first, __last, __gangway::__of_element(__first, __gangway::__negation(std::move(__test))));
}

template <class _It, class _Value>
_It remove(_It __first, _It __last, _Value __value) {
  return __gangway::remove_if(__first, __last, __gangway::__equal_to(__value));
}

template <class _It, class _Same = equal_to<>>
_It unique(_It __first, _It __last, _Same __same = {}) {
  return __gangway::__select_in_place<false>(__first, __last,
                                             __gangway::__starts_run(__first, std::move(__same)));
}

template <class _It, class _Test>
_It stable_partition(_It __first, _It __last, _Test __test) {
  return __gangway::__select_in_place<true>(__first, __last,
                                            __gangway::__of_element(__first, std::move(__test)));
}

template <class _It, class _Test>
_It partition(_It __first, _It __last, _Test __test) {
  return __gangway::stable_partition(__first, __last, std::move(__test));
}

} // namespace std::__gangway
