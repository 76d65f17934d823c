// Calls of the runtime and of the SIMT operations.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gangway {

/// Calls a function that never throws, declaring it from the types given.
llvm::CallInst *callExternal(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                             llvm::ArrayRef<llvm::Value *> arguments);

} // namespace gangway
