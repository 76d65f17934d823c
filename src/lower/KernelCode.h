// Makes the functions and the gw_kernel of one planned kernel.
#pragma once

#include "lower/Pipeline.h"
#include "plan/Plan.h"

namespace gangway {

struct KernelCode {
  llvm::Constant *record = nullptr;
  /// What the host must store in the parameter buffer, and where.
  std::vector<std::pair<Input, std::uint64_t>> parameters;
  std::uint64_t parameterBytes = 0; ///< What the launch takes.
  std::uint64_t allBytes = 0;       ///< With those that are behind an Overflow input.
};

/// `maxThreads` is the largest block that it will be launched with.
KernelCode makeKernelCode(Facts &facts, const Variant &variant, const KernelPlan &kernel,
                          unsigned maxThreads, const LowerOptions &options);

} // namespace gangway
