// Hands back the pointers and descriptors that a construct sets.
//
// Each word that may change is a Result. Kernels hold device addresses, so beside each pointer that
// leads to a result they compute the address that it would have on the host.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Adds a Result for each word of `copy`, which is the region's own copy of the handle `capture`.
void addPointerResults(Region &region, Capture &capture, llvm::AllocaInst &copy);

/// Makes those results mean the same to the host. Needs a simplified function, and leaves one.
void translatePointerResults(Region &region);

} // namespace gangway
