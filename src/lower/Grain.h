// How finely the CPU may cut a shared loop, so that threads that finish early can help the others.
#pragma once

#include "lower/HostEvaluator.h"
#include "plan/Plan.h"

namespace gangway {

/// The fewest iterations that repay a gang of their own, as gw_launch's `rounds`. It is 0 for
/// a kernel that should have one gang on each core.
llvm::Value *emitGrain(llvm::IRBuilderBase &builder, Facts &facts, HostEvaluator host,
                       const Variant &variant, const KernelPlan &kernel);

} // namespace gangway
