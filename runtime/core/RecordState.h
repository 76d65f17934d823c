// What a gw_data keeps between the two ends of its region.
#pragma once

#include <bit>
#include <cstdint>

namespace gangway::runtime {

/// It is never all zeros.
struct RecordState {
  std::uint64_t address : 61; ///< The `held` of its one piece, or else a vector of its pieces.
  std::uint64_t hasVector : 1;
  std::uint64_t isAttached : 1;
  std::uint64_t isSaved : 1;

  template <typename Target>
  [[nodiscard]] Target *pointer() const {
    return std::bit_cast<Target *>(std::uint64_t{address});
  }
};

} // namespace gangway::runtime
