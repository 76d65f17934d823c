// Chooses how each capture reaches the kernels: in registers, as parameters, or in memory.
#pragma once

#include "nest/Region.h"
#include "support/PipelineOptions.h"

namespace gangway {

/// Replaces each Input of kind Variable. Afterwards scalars, pointers and descriptors are in
/// registers wherever they can be, declared reductions are webs, each scalar that the host needs
/// back has a Result, and the function is simplified.
void bindCaptures(Region &region, const PipelineOptions &options, Diagnostics &diagnostics);

} // namespace gangway
