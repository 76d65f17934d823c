// Suggestions for a word that was mistyped.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace gangway {

/// "; did you mean 'X'?" for the nearest of `known`, or nothing if none is near `word`.
std::string suggestion(llvm::StringRef word, llvm::ArrayRef<llvm::StringRef> known);

/// Whether `text`, in lower case, is one of `directives` after something like `sentinel`: with a
/// letter too many, too few or out of place, with marks around it, or with no blank after it.
bool resemblesDirective(llvm::StringRef text, llvm::StringRef sentinel,
                        llvm::ArrayRef<llvm::StringRef> directives);

} // namespace gangway
