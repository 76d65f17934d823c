// Emits a region's kernels, and the host's code that launches them.
#pragma once

#include "host/Mappings.h"
#include "support/PipelineOptions.h"

namespace gangway {

/// Tests what the best variant assumes, and launches the kernels of that or of the fallback.
void emitLaunches(llvm::IRBuilderBase &builder, const Plan &plan, ConstructCalls &construct,
                  const HostEvaluator &host, Mappings &mappings, const PipelineOptions &options);

} // namespace gangway
