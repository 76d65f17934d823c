// The policy that turns what a kernel asks for into a grid.
#pragma once

#include "runtime/core/Device.h"

namespace gangway::runtime {

struct GridLimits {
  int multiprocessors;
  int blockThreads; ///< The most that this kernel can have.
};

constexpr std::array<std::int64_t, 3> mostBlocks{2147483647, 65535, 65535};
constexpr std::array<std::int64_t, 3> mostThreads{1024, 1024, 64};

constexpr std::int64_t volumeOf(const std::array<std::int64_t, 3> &extent) {
  return extent[0] * extent[1] * extent[2];
}

/// Counts that the shape fixes are kept, even beyond the limits.
Grid gpuGrid(const gw_shape &shape, const GridLimits &limits);

/// Shrinks what gpuGrid gave to as many waves of `resident` blocks as leave each block `rounds`
/// shares of the work, and to one wave at the least.
Grid inWholeWaves(const gw_shape &shape, Grid grid, std::int64_t resident, std::int64_t rounds);

/// Where the cache cannot keep what one layer of `grid` has read for the next, cuts the layers into
/// bands for which it can. Returns what to launch, and describes it in `order`.
Grid inBands(Grid grid, std::int64_t depthBytes, int cacheBytes, gw_order &order);

/// The number of gangs on each axis. The outer axes get the cores first. If `rounds` is positive,
/// a core gets several gangs where each still has that many shares of the work.
std::array<std::int64_t, 3> cpuGangs(const gw_shape &shape, int cores, std::int64_t rounds = 0);

} // namespace gangway::runtime
