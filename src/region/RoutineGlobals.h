// Makes captures of the globals that only the inlined routines of a construct name.
//
// Those globals then have what the construct's own variables have: scalars in registers, implicit
// data for what a pointer leads to, members of a common block that are found one by one, and a
// run-time test where they may overlap the construct's arrays. If some call was not inlined, all
// routines go on finding the globals through their slots.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Needs a simplified function whose captures are not yet bound.
void captureRoutineGlobals(Region &region);

} // namespace gangway
