// What a front end or the middle end knows of a function or a global, and its type does not tell.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>

namespace llvm {
class Function;
class GlobalVariable;
} // namespace llvm

namespace gangway {

/// What a Fortran global is. To LLVM a descriptor is a structure, and a common block an array.
enum class Storage : std::uint8_t { Plain, Descriptor, Members };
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
