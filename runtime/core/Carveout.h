// Divides a multiprocessor's fast memory between shared memory and its cache.
//
// The driver gives shared memory to as many blocks as could ever be resident. Blocks of one warp
// then leave the least of caches, although each asynchronous copy in flight needs a place there.
#pragma once

#include "runtime/core/Modules.h"

namespace gangway::runtime {

/// The percentage of `available` bytes to ask for, if `blocks` with `sharedBytes` each are
/// launched.
int carveoutFor(const Properties &card, std::int64_t blocks, int sharedBytes, int available);

/// Tells the device that, if the kernel of a construct is of this kind.
void setCarveout(Device &device, const Modules::Kernel &kernel, const Grid &grid);

} // namespace gangway::runtime
