// What the Fortran front end leaves in a module for lower/CudaLaunch.h to complete.
//
// A `global` procedure is marked with markKernel, with no id yet. A launch is a call to
// gw_cuda_configure, then a plain call to the procedure.
#pragma once

#include <string_view>

namespace gangway {

/// A function with no arguments, which returns the gw_site of the line that calls it.
inline constexpr std::string_view siteFunction = "__gangway_site";

/// On a kernel's pointer parameter: it points to this many bytes of host memory, and the kernel
/// is to get a copy of them.
inline constexpr std::string_view copiedBytesAttribute = "gangway-copied-bytes";

} // namespace gangway
