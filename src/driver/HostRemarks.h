// What -Minfo and -Mneginfo say of host code: the remarks of LLVM's optimiser, in the vendor's
// words.
#pragma once

#include "driver/Options.h"
#include "support/Listing.h"

#include <llvm/IR/LLVMContext.h>

namespace gangway::driver {

/// Adds to `listing` what is done from now on to the user's own code. It replaces the context's
/// diagnostic handler, and so must come before any callback is set.
void listHostRemarks(llvm::LLVMContext &context, const Options &options, Listing &listing);

} // namespace gangway::driver
