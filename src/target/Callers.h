// The functions from which some others can be called.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace gangway {

/// The functions that `isCallee` accepts, and all that call one of them, directly or not.
inline llvm::SetVector<llvm::Function *>
withCallers(llvm::Module &module, llvm::function_ref<bool(const llvm::Function &)> isCallee) {
  llvm::SetVector<llvm::Function *> found;
  for (llvm::Function &function : module)
    if (isCallee(function))
      found.insert(&function);
  for (std::size_t i = 0; i < found.size(); ++i)
    for (llvm::User *user : found[i]->users())
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(user))
        found.insert(call->getFunction());
  return found;
}

} // namespace gangway
