// The memory of all the emulator's devices.
//
// Device addresses lie in a range that faults when the host touches it. The bytes themselves are
// at a fixed distance from it. The caller holds the emulator's lock.
#pragma once

#include "abi/gangway_emulator.h"
#include "runtime/base/Device.h"

#include <bit>
#include <deque>
#include <map>

namespace gangway::runtime::emulator {

class Arena {
public:
  /// The part of an allocation that kernels may touch. It is empty once it has been freed.
  struct Use {
    Span bytes;
    const char *name = nullptr;
    Span allocation;
    bool isFreed = true;
  };

  Arena();

  [[nodiscard]] gw_emu_map map() const {
    return {std::bit_cast<std::uint64_t>(base), capacity, whole};
  }

  /// Null when the arena is full.
  char *allocate(std::size_t bytes);
  /// Returns the size of the allocation, or 0 if none starts at `address`.
  std::size_t release(char *address);
  /// As Device::describeUse. A new use finds the bytes poisoned.
  void describeUse(char *block, char *begin, std::size_t bytes, const char *name);
  void describeExtent(char *block, Span bytes);

  [[nodiscard]] bool holds(const void *address) const { return offsetOf(address) < capacity; }
  [[nodiscard]] bool wasAllocated(const void *address) const { return offsetOf(address) < reached; }
  /// The allocation at or just beside an address that the arena holds.
  [[nodiscard]] const Use &useAt(const void *address) const {
    return uses[owners[offsetOf(address) / granule]];
  }
  [[nodiscard]] char *storageOf(char *address) const { return address + capacity; }

private:
  static constexpr std::size_t granule = GW_EMU_GRANULE;

  [[nodiscard]] std::size_t offsetOf(const void *address) const {
    return std::bit_cast<std::size_t>(address) - std::bit_cast<std::size_t>(base);
  }

  void markWhole(Span bytes, bool value);

  std::size_t capacity = std::size_t{64} << 30;
  std::size_t reached = 0; ///< The highest end that an allocation has had.
  char *base = nullptr;
  char *whole;
  std::uint32_t *owners; ///< For each granule, an index into `uses`.
  std::vector<Use> uses{Use{}};
  std::vector<std::uint32_t> spareUses;
  std::map<std::size_t, std::size_t> holes; ///< Offset to size.
};

/// Marks memory as never written, and tests a value of 4 or 8 bytes for that mark.
void poison(Span bytes);
bool isPoison(Span value);

/// Reserves address space that costs nothing until it is touched.
char *reserve(std::size_t bytes);

} // namespace gangway::runtime::emulator
