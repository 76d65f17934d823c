// Divides a region into kernels that together do what one gang would.
//
// Each outermost parallel loop gets a kernel, and the serial code between them gets others. The
// host runs the loops and branches that surround large parallel loops. Values pass from kernel to
// kernel in a frame of device memory, or are computed again where that has no effect.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// Fills in the kernels, steps and frame of `variant`.
void split(Facts &facts, Variant &variant);

} // namespace gangway
