// The host's side of a check of -Mbounds that fails in a kernel. See abi/gangway_checks.h.
#pragma once

#include "runtime/base/Device.h"

namespace gangway::runtime {

/// Points gw_first_failed_check to pinned memory, if `global` is that and it is not set yet.
Status prepareForFailedChecks(Device &device, const gw_image_global &global);

/// Ends the program if a kernel has left word of a failed check.
void reportFailedCheck(Status status);

} // namespace gangway::runtime
