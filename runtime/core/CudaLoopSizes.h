// The sizes in the chevrons of a `!$cuf kernel` loop. Its kernel is right for any grid, so they
// are followed wherever the plan leaves a choice and the kernel can have such a block.
#pragma once

#include "runtime/base/Device.h"

namespace gangway::runtime::cuda {

/// For the calling thread's next compute kernel. 0 stands for `*`.
void sizeNextLoop(const Grid &sizes);
/// `shape` with those sizes, which are then forgotten.
gw_shape withLoopSizes(gw_shape shape, const Properties &card, int maxThreads);

} // namespace gangway::runtime::cuda
