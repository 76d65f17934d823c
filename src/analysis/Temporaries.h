// The array temporaries that Fortran's assignments allocate.
#pragma once

#include "nest/Nest.h"

namespace gangway {

/// Makes an alloca of each block that the region allocates and frees itself, if the host can
/// compute its size. The runtime then provides it, and kernels can share it.
void replaceHeapTemporaries(const Nest &nest);

} // namespace gangway
