// The stage that replaces every directive by runtime calls and kernels.
#pragma once

#include "lower/Pipeline.h"

namespace gangway {

/// Needs the Atomic markers to be gone, and leaves no marker.
void lowerDirectives(llvm::Module &module, const LowerOptions &options, Diagnostics &diagnostics);

} // namespace gangway
