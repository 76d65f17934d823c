// What code refers to, and what it may do through a pointer.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Module.h>

namespace gangway {

/// Functions and globals, in the order found, each with the instruction that first led to it. That
/// is null for a root.
using Reached = llvm::MapVector<llvm::GlobalValue *, llvm::Instruction *>;

/// All that `roots` lead to through bodies, initialisers and aliases, nearest first. It looks
/// inside only those for which `enter`, if given, is true.
Reached reachedFrom(llvm::ArrayRef<llvm::GlobalValue *> roots,
                    llvm::function_ref<bool(const llvm::GlobalValue &)> enter = nullptr);

/// Calls `visit` for each function or global that `value` is, or is a constant made from.
void forEachGlobalIn(llvm::Value *value, llvm::function_ref<void(llvm::GlobalValue &)> visit);

/// False only if every use of `pointer` is seen to be a read.
bool mayWriteThrough(const llvm::Value &pointer);

/// The direct calls to the function `name`, if the module has it and gives it no body.
llvm::SmallVector<llvm::CallInst *> callsTo(llvm::Module &module, llvm::StringRef name);

/// Erases `instruction`, giving its uses to `value`, converted to its type if both are integers.
void replaceInstruction(llvm::Instruction &instruction, llvm::Value *value);

} // namespace gangway
