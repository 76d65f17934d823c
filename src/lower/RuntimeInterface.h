// Builds the calls and records of abi/gangway_abi.h in IR.
#pragma once

#include "support/Diagnostics.h"

#include <llvm/IR/IRBuilder.h>

namespace gangway {

/// Calls a function of the runtime, declaring it from the types given.
llvm::CallInst *callRuntime(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                            llvm::ArrayRef<llvm::Value *> arguments);

/// A constant C string.
llvm::Constant *stringConstant(llvm::Module &module, llvm::StringRef text);

/// A constant gw_site.
llvm::Constant *siteRecord(llvm::Module &module, const Location &location,
                           llvm::StringRef function);

/// A gw_kernel. `run` and `finish` may be null.
llvm::Constant *kernelRecord(llvm::Module &module, llvm::Constant *site, std::uint64_t id,
                             std::uint64_t parameterBytes, llvm::Function *run,
                             llvm::Function *finish);

/// An id for the kernel whose symbol is `symbol` in the unit `unitId`.
std::uint64_t kernelId(std::uint64_t unitId, llvm::StringRef symbol);

} // namespace gangway
