// Suggestions for a word that was mistyped.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace gangway {

/// "; did you mean 'X'?" for the nearest of `known`, or nothing if none is near `word`.
std::string suggestion(llvm::StringRef word, llvm::ArrayRef<llvm::StringRef> known);

} // namespace gangway
