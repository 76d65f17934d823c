// The record by which the runtime knows a kernel.
#pragma once

#include <llvm/IR/Module.h>

namespace gangway {

/// A gw_kernel. `run` may be null.
llvm::Constant *kernelRecord(llvm::Module &module, llvm::Constant *site, std::uint64_t id,
                             std::uint64_t parameterBytes, llvm::Function *run);

/// An id for the kernel whose symbol is `symbol` in the unit `unitId`.
std::uint64_t kernelId(std::uint64_t unitId, llvm::StringRef symbol);

} // namespace gangway
