// The description of a device. Every choice that depends on the card is made from this value.
//
// A GPU's is read from the driver, and the emulator's from runtime/emulator/Card.h.
#pragma once

#include "runtime/base/Status.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace gangway::runtime {

/// A size along each of the three axes.
using Extent = std::array<std::int64_t, 3>;

/// What CUDA promises of every allocation, on any card.
inline constexpr std::size_t deviceAlignment = 256;

/// Numbers of CUdevice_attribute, which are also those of cudaDeviceAttr. Any other may be asked.
enum class Attribute : int { // NOLINT(performance-enum-size): the driver takes it.
  MaxThreadsPerBlock = 1,
  MaxBlockX = 2,
  MaxBlockY = 3,
  MaxBlockZ = 4,
  MaxGridX = 5,
  MaxGridY = 6,
  MaxGridZ = 7,
  SharedBytesPerBlock = 8,
  ConstantBytes = 9,
  WarpSize = 10,
  MaxPitch = 11,
  RegistersPerBlock = 12,
  Multiprocessors = 16,
  CanMapHostMemory = 19,
  CacheBytes = 38,
  ThreadsPerMultiprocessor = 39,
  UnifiedAddressing = 41,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  SharedBytesPerMultiprocessor = 81,
  RegistersPerMultiprocessor = 82,
  ManagedMemory = 83,
  ConcurrentManagedAccess = 89,
  CooperativeLaunch = 95,
  SharedBytesPerBlockOptIn = 97,
  BlocksPerMultiprocessor = 106,
  ClusterLaunch = 120,
};

struct Properties {
  std::string name;
  std::size_t memoryBytes = 0;
  int driverVersion = 0; ///< 13000 for 13.0.
  int capability = 0;    ///< 90 for 9.0.
  int multiprocessors = 0;
  int threadsPerMultiprocessor = 0; ///< The most that one holds at once.
  int warpSize = 0;
  int maxBlockThreads = 0;
  Extent maxBlock{};  ///< In threads.
  Extent maxGrid{};   ///< In blocks.
  int cacheBytes = 0; ///< Of the cache that the multiprocessors share.
  int maxPitch = 0;   ///< Of a copy of rows.
  /// Otherwise the host may touch managed memory only after the driver's own wait.
  bool sharesManagedMemory = false;

  /// The most threads that the whole device holds at once.
  [[nodiscard]] std::int64_t residentThreads() const {
    return std::int64_t{threadsPerMultiprocessor} * multiprocessors;
  }
};

/// Fills in the members from `capability` on, with the answers of `ask`. Returns its first failure.
Status readAttributes(Properties &properties, const std::function<Status(Attribute, int &)> &ask);

} // namespace gangway::runtime
