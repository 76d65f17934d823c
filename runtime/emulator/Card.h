// The card that the emulator stands for. It has the limits of compute capability 8.0, but few
// multiprocessors and a small cache, so that small programs meet the policies for large ones.
#pragma once

#include "abi/gangway_simt.h"
#include "runtime/base/Properties.h"

namespace gangway::runtime::emulator::card {

inline constexpr int capability = 80;
inline constexpr int driverVersion = 12000;
inline constexpr int multiprocessors = 2;
inline constexpr int cacheBytes = 256 << 10;
/// That of the operations in abi/gangway_simt.h.
inline constexpr int warpSize = GW_WARP_SIZE;
inline constexpr int maxBlockThreads = 1024;
inline constexpr std::array<int, 3> maxBlock{1024, 1024, 64};
inline constexpr std::array<int, 3> maxGrid{2147483647, 65535, 65535};
inline constexpr int threadsPerMultiprocessor = 2048;
inline constexpr int blocksPerMultiprocessor = 32;
inline constexpr int defaultSharedBytes = 48 << 10;
inline constexpr int optInSharedBytes = 163 << 10;
inline constexpr std::size_t maxStackBytes = 512 << 10;

/// What a driver would answer. It is 0 for an attribute that the card lacks.
int attribute(Attribute which);

Properties properties(std::size_t memoryBytes);

} // namespace gangway::runtime::emulator::card
