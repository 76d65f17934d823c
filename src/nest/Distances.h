// Comparisons and differences of pointers that come from different variables.
//
// Each variable is translated by itself, and one that marks an end or a middle may have no device
// copy, or lie in another section. So the host says how far apart the variables are, and the region
// works on offsets from one of them.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Needs bound captures. Pointers that the region loads, or passes to a call, stay as they are.
void measureDistancesOnHost(Region &region);

} // namespace gangway
