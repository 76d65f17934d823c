// Prints plans, for --print-after and for tests.
#pragma once

#include "plan/FunctionPlan.h"

namespace gangway {

/// A line for each decision about data.
void printData(llvm::raw_ostream &out, const RegionPlan &plan, unsigned indent);
/// The tests, and the kernels of each variant with their schedules.
void printKernels(llvm::raw_ostream &out, const RegionPlan &plan, unsigned indent);
/// Every step, with all of the above.
void printSteps(llvm::raw_ostream &out, const FunctionPlan &plan);

} // namespace gangway
