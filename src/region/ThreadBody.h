// Hides the code of OpenMP threads that wait for each other in a function. See Teams.h.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// An iteration of a loop over all the threads of a block.
struct ThreadBody {
  llvm::BasicBlock *first, *last;
  llvm::Value *count; ///< Of the threads that are in the team.
  std::array<llvm::Value *, 3> barrierArguments;
  Location location{};
};

/// `thread` counts up to `width`, in a loop that holds only the loop at `inner`. This leaves that
/// to the first `wanted` threads, and has each start the reductions that `folds` lists afresh.
ThreadBody guardThreadBody(llvm::PHINode &thread, llvm::BasicBlock &inner,
                           const llvm::DenseMap<llvm::PHINode *, Fold> &folds, llvm::Value *wanted,
                           llvm::Value *width);

void outlineThreadBody(Region &region, const ThreadBody &body, Diagnostics &diagnostics);

} // namespace gangway
