// Sends an object's allocations to the runtime's heap, for -gpu=managed and -gpu=pinned.
#pragma once

#include "driver/Options.h"

namespace llvm {
class Module;
} // namespace llvm

namespace gangway::driver {

/// For host code that is optimised already, since LLVM knows only the usual functions.
void redirectAllocations(llvm::Module &module, const Options &options);

} // namespace gangway::driver
