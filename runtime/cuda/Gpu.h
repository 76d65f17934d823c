// NVIDIA's GPUs, through the driver's primary contexts, which CUDA's libraries share.
#pragma once

#include "runtime/core/Devices.h"

namespace gangway::runtime {

/// Opens the driver at the first call.
const DeviceList &gpus();

/// Whether this process was forked from one that had opened the driver, and so cannot use it.
bool isForkedChild();

} // namespace gangway::runtime
