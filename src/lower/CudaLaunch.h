// The host's side of CUDA Fortran kernels.
#pragma once

#include "lower/Pipeline.h"

namespace gangway {

/// Completes what markers/Cuda.h describes. Each kernel moves to a function of its own, and its
/// symbol becomes a host function that packs the arguments and calls gw_launch.
void lowerCudaLaunches(llvm::Module &module, const LowerOptions &options, Diagnostics &diagnostics);

} // namespace gangway
