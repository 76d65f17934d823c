// Devices that stand in for NVIDIA's on a machine with no GPU.
//
// Kernels, and copies that involve no pageable memory, wait in their stream until something
// depends on them, so that a missing wait shows as stale data.
#pragma once

#include "runtime/base/Device.h"

namespace gangway::runtime {

const DeviceList &emulatedDevices();

} // namespace gangway::runtime
