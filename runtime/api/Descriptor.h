// Reading the descriptors by which Fortran passes arrays, strings and integers of any kind.
#pragma once

#include "abi/gangway_abi.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

namespace gangway::runtime {

inline std::span<const gw_dimension> dimensionsOf(const gw_descriptor &array) {
  return {static_cast<const gw_dimension *>(array.dimensions), array.rank};
}

inline std::int64_t elementsOf(const gw_descriptor &array) {
  std::int64_t elements = 1;
  for (const gw_dimension &dimension : dimensionsOf(array))
    elements *= std::max<std::int64_t>(dimension.extent, 0);
  return elements;
}

inline bool isContiguous(const gw_descriptor &array) {
  std::int64_t dense = array.element_bytes;
  for (const gw_dimension &dimension : dimensionsOf(array)) {
    if (dimension.extent != 1 && dimension.stride != dense)
      return elementsOf(array) == 0;
    dense *= dimension.extent;
  }
  return true;
}

/// `absent` stands for an optional argument that was not given.
inline std::int64_t integerIn(const gw_descriptor *scalar, std::int64_t absent = 0) {
  if (!scalar)
    return absent;
  const auto read = [&](auto value) {
    std::memcpy(&value, scalar->base, sizeof value);
    return static_cast<std::int64_t>(value);
  };
  switch (scalar->element_bytes) {
  case 1: return read(std::int8_t{});
  case 2: return read(std::int16_t{});
  case 4: return read(std::int32_t{});
  default: return read(std::int64_t{});
  }
}

inline void assignInteger(const gw_descriptor *scalar, std::int64_t value) {
  const __int128 wide = value;
  std::memcpy(scalar->base, &wide, scalar->element_bytes);
}

/// Assigns to a Fortran string, which is cut or padded with blanks.
inline void assignString(char *string, std::int64_t length, std::string_view text) {
  const std::size_t copied = text.copy(string, static_cast<std::size_t>(length));
  std::fill(string + copied, string + length, ' ');
}

} // namespace gangway::runtime
