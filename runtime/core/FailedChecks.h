// The host's side of a check of -Mbounds that fails in a kernel. See abi/gangway_checks.h.
#pragma once

#include "runtime/core/Context.h"

namespace gangway::runtime {

/// Sets gw_first_failed_check, if `global` is that and it is not set yet.
void prepareForFailedChecks(const Operation &operation, const gw_image_global &global);

/// Ends the program if a kernel has left word of a failed check.
void reportFailedCheck(Status status);

} // namespace gangway::runtime
