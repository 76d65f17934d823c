// Lines of -Minfo that only a front end can give. They travel in the module's metadata.
#pragma once

#include "support/Listing.h"

namespace llvm {
class Module;
} // namespace llvm

namespace gangway {

void addRemark(llvm::Module &module, llvm::StringRef routine, unsigned line, llvm::StringRef text);

/// Takes them out of `module`, and adds them to `listing` unless that is null.
void takeRemarks(llvm::Module &module, Listing *listing);

} // namespace gangway
