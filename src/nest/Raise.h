// Gives a region's loops the form that a Nest is made from.
#pragma once

#include "nest/CountedLoops.h"
#include "nest/Region.h"

namespace gangway {

/// Counts each loop that can be, in the region's simplified function.
void raise(Region &region, IsUnchanged isUnchanged);

/// The directive of a loop that has not been counted, unless that says `seq`.
const LoopDirective *parallelDirectiveOf(const Region &region, const llvm::Loop &loop);
/// Whether the user vouches that the iterations of such a loop may run in any order.
bool isDeclaredIndependent(const Region &region, const llvm::Loop &loop);

/// Whether `directive`, which may be null, says that of its loops in `region`.
bool declaresIndependence(const Region &region, const LoopDirective *directive);

} // namespace gangway
