// -gpu=check: host code tells the runtime what it reads and writes, so that stale copies are found.
#pragma once

#include <llvm/IR/Module.h>

namespace gangway {

/// Marks the accesses that the user wrote. Call it before any directive is lowered.
void markHostAccesses(llvm::Module &module);

/// Adds the calls of abi/gangway_checks.h to those that remain once the device code is stored.
void watchHostAccesses(llvm::Module &module);

} // namespace gangway
