// One name for each source file, in messages and in the sites that the runtime is given. The file
// that is compiled keeps the name that it was given.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace gangway {

/// Any other file has no `./`, and is named from the working folder if it lies within that.
std::string nameOfIncluded(llvm::StringRef path, llvm::StringRef workingFolder);
std::string nameOfIncluded(llvm::StringRef path);

} // namespace gangway
