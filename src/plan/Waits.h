// Chooses the directives that may leave their waits until the host could tell.
//
// The runtime has the last word, once it knows where the data is. host/Settle.h finds the places at
// which the host could tell.
#pragma once

#include "plan/FunctionPlan.h"
#include "support/PipelineOptions.h"

namespace gangway {

/// Whether a file compiled so has any such directives, and lets other files' waits pass through it.
bool defersWaits(const PipelineOptions &options);

/// Whether such a file may leave this construct's wait.
bool mayLeaveWait(const RegionPlan &plan);

/// Changes only the list of steps, and tells -Minfo.
void deferWaits(FunctionPlan &plan, const PipelineOptions &options);

} // namespace gangway
