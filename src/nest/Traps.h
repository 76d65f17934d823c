// Under -Ktrap, an operation on reals must stay within its condition, or the CPU would raise a trap
// that the serial program does not.
#pragma once

#include <llvm/IR/Function.h>

namespace gangway {

/// Notes that the module's regions may run with traps enabled.
void expectTraps(llvm::Module &module);

bool mayTrap(const llvm::Instruction &instruction);

/// Runs `passes`, which then cannot flatten a branch around what may trap.
void keepingTrapsGuarded(llvm::Function &function, llvm::function_ref<void()> passes);

} // namespace gangway
