// Constants in the layouts of abi/, for the code that the targets write.
#pragma once

#include "support/Calls.h"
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

} // namespace gangway
