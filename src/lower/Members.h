// Follows the pointers that a lambda or a local structure holds.
//
// A plain copy of such an object would take host addresses to the device. Instead, the host reads
// each member that the region only reads, and treats a pointer among them as a variable of its own:
// its data is looked up or inferred, and its accesses are analysed.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Needs bound captures and a simplified function. It leaves one.
void liftMembers(Region &region);

} // namespace gangway
