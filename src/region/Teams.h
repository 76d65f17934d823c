// Gives OpenMP's teams and threads their numbers, in a region that can tell them apart.
//
// Most regions cannot, and are planned as OpenACC's are. One can if it asks for such a number, or
// has a directive for threads that is no loop. Its teams are then gangs, and each `parallel`
// becomes a vector loop over its threads. A loop that they share runs in order, over the iterations
// of one.
//
// Where threads wait for each other, the variables that they share stay in memory. The body of
// their loop is then a function that no analysis looks into, and that the link inlines again.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// For a region that is outlined, and has not been simplified.
void prepareTeams(Region &region);
/// Once it has been, and before its captures are bound.
void shareAmongThreads(Region &region);
/// Once it is raised.
void lowerTeams(Region &region, DirectiveTables &tables, Diagnostics &diagnostics);

} // namespace gangway
