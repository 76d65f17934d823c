// From Atomic markers to LLVM's atomic instructions.
#pragma once

#include "support/Diagnostics.h"

#include <llvm/IR/Module.h>

namespace gangway {

/// Replaces each group of Atomic markers, with the loads and stores made through them, by an atomic
/// load, an atomic store, an `atomicrmw`, or else a loop around `cmpxchg`. All are monotonic.
/// Needs the IR as a front end wrote it. Refuses a variable that no instruction can swap whole.
void lowerAtomics(llvm::Module &module, Diagnostics &diagnostics);

} // namespace gangway
