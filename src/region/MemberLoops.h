// Unrolls the short loops whose counters choose among members, as `k` does in `q%u(k)%at(i)`.
//
// Each array is then at one place in its object, where the host can find it; see Members.h.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Needs bound captures and a simplified function. It leaves one.
void unrollOverMembers(Region &region);

} // namespace gangway
