// Sizes a Fortran dummy array such as `a(1)`, which may be longer than it is declared.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Where the region's subscripts do not tell how much of such an array it needs, gives the capture
/// its declared size, and checks its accesses. The region is raised.
void checkDeclaredSizes(Region &region);

} // namespace gangway
