// Rewrites each loop whose trip count is known on entry to one form:
//
//     header:  counter = phi [0, preheader], [counter + 1, latch]      ; 64 bits
//              carried = phi ...
//              br (counter < trips), body, exit
//
// The user's loop variables become functions of the counter. After the loop, only the carried
// values are used. `trips` may be negative, which means none.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace gangway {

/// Whether what `load` reads stays the same throughout `loop`.
using IsUnchanged = llvm::function_ref<bool(llvm::LoadInst &load, const llvm::Loop &loop)>;

/// Needs a simplified loop, whose inner loops have been tried. With `boundsAreFixed`, which a loop
/// directive promises, the bound and step are evaluated once whatever they read. Other
/// variables that step with the loop are computed from its counter, unless `staysCarried`.
void countLoop(llvm::Loop &loop, llvm::LoopInfo &loops, bool boundsAreFixed,
               IsUnchanged isUnchanged,
               llvm::function_ref<bool(const llvm::PHINode &)> staysCarried);

/// The counter of the loop that `header` starts, or null if that has not this form.
llvm::PHINode *counterOf(llvm::BasicBlock &header);
/// `counter < trips`.
llvm::ICmpInst &testOf(llvm::PHINode &counter);

} // namespace gangway
