// Takes the body of a compute construct out of its function.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// What to inline for a call of a function, or null to leave the call.
using InlineSource = llvm::function_ref<llvm::Function *(llvm::Function &)>;

/// Makes `region.function`, in which each capture is an Input of kind Variable, and inlines what it
/// calls. The host function then goes straight from the marker to its End.
void outline(Region &region, InlineSource inlineSource, Diagnostics &diagnostics);

} // namespace gangway
