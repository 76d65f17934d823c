// What a front end or the middle end knows of a function or a global, and its type does not tell.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>

namespace llvm {
class Function;
class GlobalVariable;
} // namespace llvm

namespace gangway {

/// What a global is. Its type does not tell: to LLVM a descriptor is a structure, a common block is
/// an array, and a C array whose initialiser ends with zeros is a structure.
enum class Storage : std::uint8_t {
  Plain,
  Descriptor,
  Members, ///< A common block, or a Fortran variable of derived type.
  Record,  ///< A structure, class or union of C or C++.
};
void markStorage(llvm::GlobalVariable &global, Storage storage);
Storage storageOf(const llvm::GlobalVariable &global);

/// `global` is a local variable of the procedure with the symbol `owner`, and only -Msave made it
/// static. An empty `owner` takes the mark away.
void markSavedByFlag(llvm::GlobalVariable &global, llvm::StringRef owner);
/// The symbol of that procedure, or nothing.
llvm::StringRef saverOf(const llvm::GlobalVariable &global);

/// A region has a copy of `function`, which the link can no longer replace.
void markInlined(llvm::Function &function);
bool wasInlined(const llvm::Function &function);

} // namespace gangway
