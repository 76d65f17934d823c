// -Mbounds: checks that a region stays within the sections on the device, and what all checks
// become in the end. See markers/Check.h.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Adds a check before each load and store of the data of a capture. The captures are bound, and
/// the region is not yet raised.
void checkSections(Region &region);

/// Replaces each check by a branch to gw_check_failed.
void expandChecks(llvm::Module &module);

} // namespace gangway
