// Makes one region of compute constructs that follow each other, so that their nests can be fused.
#pragma once

#include "region/DataRules.h"

namespace gangway {

/// What the host always does after `at`, and reaches in no other way; or null.
llvm::Instruction *nextAfter(llvm::Instruction &at);

/// Whether the construct moves no data, and leaves nothing but reals in arrays. Only then can it
/// run later than it stands, and have its data looked up with that of others.
bool canBeJoined(const Facts &facts, llvm::ArrayRef<DataDecision> data);

/// Whether `next` can be joined to `earlier`. All of them pass canBeJoined.
bool canFollow(llvm::ArrayRef<const Facts *> earlier, const Facts &next);

/// Whether each array that both constructs look up is sure to be found in the same piece of device
/// memory. The joined region has one address for it.
bool findSamePieces(llvm::ArrayRef<DataDecision> first, llvm::ArrayRef<DataDecision> second);

/// A raised region in the place of the last of `parts`, in which each nest is a kernel. The caller
/// erases its function.
std::unique_ptr<Region> joinRegions(llvm::ArrayRef<const Facts *> parts);

} // namespace gangway
