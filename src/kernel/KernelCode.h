// Makes the functions and the gw_kernel of one planned kernel.
#pragma once

#include "plan/Plan.h"
#include "support/PipelineOptions.h"

namespace gangway {

struct KernelCode {
  llvm::Constant *record = nullptr;
  /// What the host must store in the parameter buffer, and where.
  std::vector<std::pair<Input, std::uint64_t>> parameters;
  std::uint64_t parameterBytes = 0; ///< What the launch takes.
  std::uint64_t allBytes = 0;       ///< With those that are behind an Overflow input.
};

/// `schedule` is one of the kernel's SIMT schedules. The CPU's code goes with the general one.
KernelCode makeKernelCode(const Variant &variant, const KernelPlan &kernel,
                          const Schedule &schedule, const PipelineOptions &options);

} // namespace gangway
