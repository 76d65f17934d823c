// Saves the wait between two synchronous compute constructs, where the host cannot tell.
//
// Between them there may be any host code that makes no call and has no atomic or volatile access.
// See abi/gangway_abi.h for the runtime's part.
#pragma once

#include "lower/Construct.h"
#include "lower/Pipeline.h"

namespace gangway {

struct Facts;

/// Ends a compute construct, and notes what `moveWaits` may do with it.
void endCompute(Construct &construct, const Facts &facts, const LowerOptions &options);

void moveWaits(llvm::Module &module, const LowerOptions &options, Diagnostics &diagnostics);

} // namespace gangway
