// The host's side of CUDA Fortran kernels.
#pragma once

#include "support/Diagnostics.h"
#include "support/PipelineOptions.h"
#include <llvm/IR/Module.h>

namespace gangway {

/// Completes what markers/Cuda.h describes. Each kernel moves to a function of its own, and its
/// symbol becomes a host function that packs the arguments and calls gw_cuda_launch.
void lowerCudaLaunches(llvm::Module &module, const PipelineOptions &options,
                       Diagnostics &diagnostics);

} // namespace gangway
