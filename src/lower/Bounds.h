// -Mbounds: checks that a region stays within the sections on the device, and what all checks
// become in the end. See markers/Check.h.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Adds a check before each load and store of the data of a capture. The captures are bound, and
/// the region is not yet raised.
void checkSections(Region &region);

/// Whether it is a Fortran dummy such as `a(1)`, which has extents but no size to rely on.
bool mayBeLonger(const Variable &variable);
/// Where the region's subscripts do not tell how much of such an array it needs, gives the capture
/// its declared size, and checks its accesses. The region is raised.
void checkDeclaredSizes(Region &region);

/// Replaces each check by a branch to gw_check_failed.
void expandChecks(llvm::Module &module);

} // namespace gangway
