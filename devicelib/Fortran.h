// What the device's versions of Flang's runtime routines share.
#pragma once

#include "abi/gangway_fortran.h"

#include <cstdint>
#include <cstdio>

namespace gangway::device {

/// The codes of gw_descriptor::type.
enum TypeCode : std::int8_t {
  Integer1 = 7,
  Integer8 = 10,
  Logical2 = 13,
  Logical8 = 15,
  Real4 = 27,
  Real8 = 28,
  Complex4 = 34,
  Complex8 = 35,
  Logical1 = 39,
  Character = 40,
  Structure = 42,
};

[[noreturn]] inline void fail(const char *file, int line, const char *text) {
  std::printf("%s:%d: error: %s\n", file ? file : "device code", line, text);
  __builtin_trap();
}

inline std::int64_t elementsOf(const gw_descriptor &array) {
  std::int64_t elements = 1;
  for (int i = 0; i < array.rank; ++i)
    elements *= array.dimensions[i].extent;
  return elements;
}

/// The element at a position in array element order, from 0. A scalar has every position.
inline char *elementAt(const gw_descriptor &array, std::int64_t position) {
  char *address = array.base;
  for (int i = 0; i < array.rank; ++i) {
    address += position % array.dimensions[i].extent * array.dimensions[i].stride;
    position /= array.dimensions[i].extent;
  }
  return address;
}

template <typename T>
T valueAt(const char *address) {
  T value;
  __builtin_memcpy(&value, address, sizeof value);
  return value;
}

} // namespace gangway::device
