// What -Minfo says of a region's tests, loops and kernels, in the vendor's layout.
#pragma once

#include "plan/MovedLoop.h"
#include "support/Listing.h"

namespace gangway {

/// `targets` are gw_target bits.
void reportPlan(const Plan &plan, unsigned targets, Listing &listing);

void reportMovedLoop(const MovedLoop &moved, Listing &listing);
/// Only the part about its fused variant, which it must have.
void reportFusion(const Plan &plan, Listing &listing);

} // namespace gangway
