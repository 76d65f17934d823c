#include "runtime/core/CudaLoopSizes.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace gangway::runtime::cuda {
namespace {

thread_local std::optional<Grid> next;

/// Axis 0 takes over the sizes of the axes that the plan does not use.
void foldUnused(Grid &sizes, const gw_shape &shape, const Properties &card) {
  for (int i = 1; i < 3; ++i) {
    if (shape.axes[i].work != 1)
      continue;
    sizes.blocks[0] = std::min(sizes.blocks[0] * sizes.blocks[i], card.maxGrid[0]);
    sizes.threads[0] *= sizes.threads[i];
    sizes.blocks[i] = sizes.threads[i] = 1;
  }
}

/// A kernel needs powers of two that make whole warps.
void setThreads(gw_shape &shape, Extent threads, const Properties &card, int maxThreads) {
  for (int i = 0; i < 3; ++i) {
    threads[i] = std::min(card.maxBlock[i],
                          static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(threads[i])));
    if (threads[i] == 0 ||
        (shape.axes[i].threads > 0 && (i == 0 || threads[i] != shape.axes[i].threads)))
      return;
  }
  while (volumeOf(threads) > maxThreads)
    *std::ranges::max_element(threads) /= 2;
  while (volumeOf(threads) < card.warpSize)
    threads[0] *= 2;
  for (int i = 0; i < 3; ++i)
    shape.axes[i].threads = threads[i];
}

} // namespace

void sizeNextLoop(const Grid &sizes) { next = sizes; }

gw_shape withLoopSizes(gw_shape shape, const Properties &card, int maxThreads) {
  if (!next)
    return shape;
  Grid sizes = *next;
  next.reset();
  foldUnused(sizes, shape, card);
  setThreads(shape, sizes.threads, card, maxThreads);
  // Private arrays set their own limit on the grid.
  if (shape.private_gang_bytes == 0 && shape.private_thread_bytes == 0)
    for (int i = 0; i < 3; ++i)
      if (gw_axis &axis = shape.axes[i]; axis.gangs <= 0 && axis.work != 1)
        axis.gangs = std::min(sizes.blocks[i], card.maxGrid[i]);
  return shape;
}

} // namespace gangway::runtime::cuda
