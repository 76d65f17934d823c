// Constants and calls in the layouts of abi/, for the code that the targets write.
#pragma once

#include "support/Diagnostics.h"

#include <llvm/IR/IRBuilder.h>

namespace gangway {

/// The address of a private constant that holds `value`.
llvm::GlobalVariable *storedConstant(llvm::Module &module, llvm::Constant *value);
llvm::Constant *textConstant(llvm::Module &module, llvm::StringRef text);
llvm::Constant *int64Constant(llvm::Module &module, std::uint64_t value);

/// A gw_site, and the address of one.
llvm::Constant *siteValue(llvm::Module &module, const Location &where, llvm::StringRef function);
llvm::Constant *siteConstant(llvm::Module &module, const Location &where, llvm::StringRef function);

/// Calls a function that never throws, declaring it from the types given.
llvm::CallInst *callExternal(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                             llvm::ArrayRef<llvm::Value *> arguments);

} // namespace gangway
