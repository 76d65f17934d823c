// Makes a capture of each Fortran component that a region finds in an object that it has whole.
//
// The front end does that for the components that a construct names. Those that its routines reach
// show only once they are inlined. The host then reads their descriptors too, their data is found
// or copied as a plain array's is, and their subscripts are analysed.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Needs bound captures and a simplified function. It leaves one.
void liftDescriptors(Region &region);

} // namespace gangway
