// The host's test of whether a construct's scalars have a second name; see region/ScalarAliases.h.
#pragma once

#include "host/HostEvaluator.h"
#include "plan/RegionPlan.h"

namespace gangway {

/// Whether any of `plan.aliasedScalars` may be reached by another name in this run.
llvm::Value *emitAliasTest(llvm::IRBuilderBase &builder, const RegionPlan &plan,
                           ConstructCalls &construct, HostEvaluator &host);

} // namespace gangway
