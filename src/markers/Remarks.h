// Lines of -Minfo that only a front end can give. They travel in the module's metadata.
#pragma once

#include "support/Listing.h"

namespace llvm {
class Module;
} // namespace llvm

namespace gangway {

/// In the name of a reduced value that only helps to compute another, and so is not listed.
inline constexpr const char *unreportedSuffix = ".unreported";

void addRemark(llvm::Module &module, llvm::StringRef routine, unsigned line, llvm::StringRef text);

/// Takes them out of `module`, and adds them to `listing` unless that is null.
void takeRemarks(llvm::Module &module, Listing *listing);

} // namespace gangway
