// Saves the wait between two synchronous compute constructs, where the host cannot tell.
//
// Between them there may be any host code that makes no call and has no atomic or volatile access.
// Where a path leaves such code without reaching a construct, a Settle step does the wait.
#pragma once

#include "plan/FunctionPlan.h"
#include "support/PipelineOptions.h"

namespace gangway {

/// Reads and changes only the list of steps.
void deferWaits(FunctionPlan &plan, const PipelineOptions &options);

} // namespace gangway
