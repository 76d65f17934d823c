// The rewrites that join loop nests. They serve the GPU alone, and change no bits of any result.
// Each looks at one loop of a draft's source, and must be the only one to change the draft.
#pragma once

#include "rewrite/Draft.h"

namespace gangway {

/// Hands on in a register what an iteration stores to scratch and reads back.
bool forwardScratch(Draft &draft, const CountedLoop &loop);

/// Where a nest fills scratch that later nests read, those compute each value for themselves.
bool recomputeScratch(Draft &draft, const CountedLoop &loop);

/// Moves into a nest the body of the next one, which has the same extents.
bool fuseWithNext(Draft &draft, const CountedLoop &loop);

/// Loops that each lie in the one before.
using LoopChain = llvm::SmallVector<const CountedLoop *, 4>;

/// Adds, just before `place`, the one iteration of `loops` that has `counters`. It ends where
/// `last` would run. Returns the new blocks, and `values` gets what the copy's values have become.
std::vector<llvm::BasicBlock *> insertIteration(Draft &draft, const LoopChain &loops,
                                                llvm::ArrayRef<llvm::Value *> counters,
                                                llvm::Instruction *last, llvm::Instruction *place,
                                                llvm::ValueToValueMapTy &values);

/// `value` as a store would round it: no product in it is contracted with a later addition.
llvm::Value *asStored(llvm::IRBuilderBase &builder, llvm::Value *value);
/// Whether that can be done.
bool canBeAsStored(const llvm::Type *type);

/// Whether the kernel around `loop` adds or multiplies reals in an order that follows its shape.
bool roundsByShape(const Draft &draft, const CountedLoop &loop);

} // namespace gangway
