// Recognises the updates of a variable that one atomic instruction can do.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gangway {

/// `x = x OP operand`.
struct Update {
  llvm::AtomicRMWInst::BinOp operation;
  llvm::Value *operand;          ///< It may be wider than the variable, and is then to be cut down.
  llvm::Value *factor = nullptr; ///< If not null, the operand is to be multiplied by it.
};

/// How `result` is made from `old`, the variable's value.
std::optional<Update> matchUpdate(llvm::Value *result, llvm::LoadInst *old);

/// Does `update` on the variable of `store`.
llvm::AtomicRMWInst *emitAtomicUpdate(llvm::IRBuilderBase &builder, const Update &update,
                                      llvm::StoreInst &store);

} // namespace gangway
