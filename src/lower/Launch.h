// The host's side of a compute construct.
#pragma once

#include "lower/Pipeline.h"
#include "plan/DataPlan.h"
#include "plan/Plan.h"

namespace gangway {

/// At the region's marker: maps its data, picks a variant, makes and launches its kernels, and
/// unmaps the data.
void emitLaunches(Facts &facts, const Plan &plan, llvm::ArrayRef<ImplicitData> implicit,
                  const LowerOptions &options);

} // namespace gangway
