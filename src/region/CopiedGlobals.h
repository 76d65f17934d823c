// Routines that name a global of which a `private` or `reduction` clause makes copies.
//
// The standard gives the copies only to the code that stands in the construct. A routine names the
// global itself, which must then be in a `declare` directive, and which gangs race on if it writes.
// So unless the global is declared and only read, the program has no meaning but its serial one, in
// which there is one variable. The routine is inlined before the clause takes effect, and shares
// the copy.
#pragma once

#include "region/Outline.h"

namespace gangway {

/// `copied` are the variables of `marker` that get copies. Call it before they are made.
void shareCopiesWithRoutines(const Marker &marker, llvm::ArrayRef<const Variable *> copied,
                             InlineSource inlineSource, Diagnostics &diagnostics);

} // namespace gangway
