// Makes a capture of each allocatable that a region finds in a Fortran object that it has whole.
//
// The front end does that for the components that a construct names. Those that its routines reach
// show only once they are inlined. The host then reads their descriptors too, their data is found
// or copied as a plain array's is, and their subscripts are analysed.
// A pointer stays in its object, since kernels follow the target that it has on the device.
#pragma once

#include "region/Changes.h"

namespace gangway {

/// Needs bound captures and a simplified function. It leaves one.
void liftDescriptors(Region &region, TrustedCalls &trusted);

} // namespace gangway
