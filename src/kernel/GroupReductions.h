// Finishes reductions across a group, or across all the gangs of a kernel.
//
// Gangs leave their partial results in memory, and the last to arrive folds them in the order of
// their numbers, so a result depends on the shape of the launch and on nothing else.
#pragma once

#include "kernel/Threads.h"

namespace gangway {

/// One thread's copy of an array that is being reduced into `target`.
struct ArrayCopy {
  const ArrayReduction *reduction;
  llvm::Value *copy;
  llvm::Value *target;
  llvm::Value *bytes;
};

/// One thread's partial result.
struct Partial {
  Reducer reducer;
  llvm::Value *value;
};

void startArrayReduction(llvm::IRBuilderBase &builder, const ArrayCopy &array);

/// Folds the copies of the group's threads into the target.
void finishInGroup(llvm::IRBuilderBase &builder, Threads &threads, Axes group,
                   const ArrayCopy &array);

/// The size of one gang's partial results.
llvm::Value *partialBytes(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Type *> scalars,
                          llvm::ArrayRef<llvm::Value *> arrayBytes);

/// One of several reductions, each of which `count` groups share.
struct Parts {
  llvm::Value *sum, *index, *count;
  llvm::Value *partials, *tickets;
};
/// The last group to arrive gets the totals; all others return.
Values finishInParts(llvm::IRBuilderBase &builder, Threads &threads, Axes group,
                     llvm::ArrayRef<Partial> scalars, const Parts &parts);

/// For a grid of two axes, in which each lane along axis 0 has sums of its own, shared by the
/// threads and blocks along axis 1. One of those threads gets the totals; all others return.
Values finishColumns(llvm::IRBuilderBase &builder, Threads &threads,
                     llvm::ArrayRef<Partial> scalars, llvm::Value *partials, llvm::Value *tickets);

/// Folds the `scalars` and `arrays` of every thread of the kernel. One thread goes on, and gets the
/// scalars' totals; all others return.
Values finishAcrossGangs(llvm::IRBuilderBase &builder, Threads &threads,
                         llvm::ArrayRef<Partial> scalars, llvm::ArrayRef<ArrayCopy> arrays,
                         llvm::Value *partials, llvm::Value *ticket);

} // namespace gangway
