// What the gangs of a kernel reduce between them, for which the host reserves memory.
#pragma once

#include "plan/Plan.h"

namespace gangway {

struct GangReductions {
  std::vector<llvm::Type *> scalars;
  std::vector<llvm::CallInst *> arrays; ///< ArrayReduction operations.
};
GangReductions gangReductionsOf(const Variant &variant, const KernelPlan &kernel);
/// The reductions of one loop that gangs share.
GangReductions gangReductionsOf(const Variant &variant, const CountedLoop &loop);

} // namespace gangway
