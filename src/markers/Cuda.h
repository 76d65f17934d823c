// What the Fortran front end leaves in a module for host/CudaLaunch.h to complete.
//
// A `global` procedure is marked with markKernel, with no id yet. A launch is a call to
// gw_cuda_configure, then a plain call to the procedure.
#pragma once

#include <array>
#include <string_view>

namespace llvm {
class Function;
} // namespace llvm

namespace gangway {

/// A function with no arguments, which returns the gw_site of the line that calls it.
inline constexpr std::string_view siteFunction = "__gangway_site";

/// On a kernel's pointer parameter: it points to this many bytes of host memory, and the kernel
/// is to get a copy of them.
inline constexpr std::string_view copiedBytesAttribute = "gangway-copied-bytes";

/// What a kernel asks of the way that its blocks are run.
struct BlockNeeds {
  unsigned perMultiprocessor = 0;    ///< From `launch_bounds`; 0 if it does not say.
  bool allAtOnce = false;            ///< `grid_global`.
  std::array<unsigned, 3> cluster{}; ///< `cluster_dims`, or zeros.
};
void markBlockNeeds(llvm::Function &kernel, const BlockNeeds &needs);
BlockNeeds blockNeedsOf(const llvm::Function &kernel);

} // namespace gangway
