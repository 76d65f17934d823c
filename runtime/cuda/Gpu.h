// NVIDIA's GPUs, through the driver's primary contexts, which CUDA's libraries share.
#pragma once

#include "runtime/base/Device.h"

#include <optional>
#include <span>

namespace gangway::runtime {

/// Opens the driver at the first call.
const DeviceList &gpus();

/// The codes that a card of this compute capability can run, the best first.
std::vector<gw_image_code> codesFor(std::span<const gw_image_code> codes, int capability);

/// The number of the card that CUDA C has put the calling thread on, if it has done so since the
/// last call.
std::optional<int> newlyCurrentCard();

/// Whether this process was forked from one that had opened the driver, and so cannot use it.
bool isForkedChild();

} // namespace gangway::runtime
