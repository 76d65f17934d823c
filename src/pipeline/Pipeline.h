// The middle end: from a front end's module to one that LLVM can optimise and compile.
#pragma once

#include "support/Diagnostics.h"
#include "support/PipelineOptions.h"

#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace gangway {

/// Replaces every marker in `module` by runtime calls and kernels. Afterwards the module holds
/// unoptimised host code, and its device code in a section. Returns false after an error.
bool runMiddleEnd(llvm::Module &module, const PipelineOptions &options, Diagnostics &diagnostics);

/// In the order in which they run.
std::vector<std::string> stageNames();

} // namespace gangway
