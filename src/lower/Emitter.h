// Turns a kernel's items and its schedule into IR.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// Fills the empty function `into`, which reads its parameters by Input operations. For the CPU
/// its last two arguments are those of gw_kernel::run; for SIMT it has none.
void emitKernel(Facts &facts, const Variant &variant, const KernelPlan &kernel, bool onCpu,
                llvm::Function &into);

/// What the gangs of a kernel reduce between them: the scalars' types, and ArrayReduction
/// operations.
struct GangReductions {
  std::vector<llvm::Type *> scalars;
  std::vector<llvm::CallInst *> arrays;
};
GangReductions gangReductionsOf(const Nest &nest, const Variant &variant, const KernelPlan &kernel);

} // namespace gangway
