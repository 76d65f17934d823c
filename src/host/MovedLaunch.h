// Chooses between one launch for all the passes of a host loop, and the launches of this pass.
#pragma once

#include "host/Mappings.h"
#include "plan/RegionPlan.h"
#include "support/PipelineOptions.h"

namespace gangway {

/// As emitLaunches, for a region that has a MovedLoop.
void emitMovedLaunch(llvm::IRBuilderBase &builder, const RegionPlan &plan,
                     ConstructCalls &construct, const HostEvaluator &host, Mappings &mappings,
                     const PipelineOptions &options);

} // namespace gangway
