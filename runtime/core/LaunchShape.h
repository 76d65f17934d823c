// The policy that turns what a kernel asks for into the grid of a GPU or the emulator.
#pragma once

#include "runtime/base/Device.h"

namespace gangway::runtime {

struct GridLimits {
  int multiprocessors;
  int blockThreads; ///< The most that this kernel can have.
};

constexpr std::array<std::int64_t, 3> mostBlocks{2147483647, 65535, 65535};
constexpr std::array<std::int64_t, 3> mostThreads{1024, 1024, 64};

/// Counts that the shape fixes are kept, even beyond the limits.
Grid gpuGrid(const gw_shape &shape, const GridLimits &limits);

/// Shrinks what gpuGrid gave to as many waves of `resident` blocks as leave each block `rounds`
/// shares of the work, and to one wave at the least.
Grid inWholeWaves(const gw_shape &shape, Grid grid, std::int64_t resident, std::int64_t rounds);

/// Where the cache cannot keep what one layer of `grid` has read for the next, cuts the layers into
/// bands for which it can. Returns what to launch, and describes it in `order`.
Grid inBands(Grid grid, std::int64_t depthBytes, int cacheBytes, gw_order &order);

} // namespace gangway::runtime
