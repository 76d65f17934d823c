// Carries out the plan of a function: each step becomes calls of the runtime.
#pragma once

#include "plan/FunctionPlan.h"
#include "support/PipelineOptions.h"

namespace gangway {

/// The markers at which the steps stand are left for the caller to erase.
void emitSteps(const FunctionPlan &plan, const PipelineOptions &options);

} // namespace gangway
