// The questions that both general SIMT schedules ask: which loops should get threads, and in what
// order blocks may run.
#pragma once

#include "schedules/Bands.h"

namespace gangway {

/// The clauses of the loop's directive, or none.
const LoopClauses &clausesOf(const CountedLoop &loop);
/// Whether the user has marked `loop` as `worker` or `vector`.
bool saysThreads(const CountedLoop &loop);
bool anyInside(const CountedLoop &loop, llvm::function_ref<bool(const CountedLoop &)> holds);

/// Whether a group of threads could share the memory that an iteration of `loop` allocates.
bool canShareMemory(Facts &facts, const CountedLoop &loop);
/// Whether `loop` should be spread over threads, although the loops `outer` could use them.
bool wantsThreads(const Variant &variant, const CountedLoop &loop, const Band &outer);
/// Whether some loop inside `loop` should.
bool wantsThreadsInside(const Variant &variant, const CountedLoop &loop, const Band &outer);

/// Whether the runtime may number this kernel's blocks backwards. Not for a reduction, whose
/// rounding would change, nor for uneven iterations, which the user may have sorted.
bool canReverseBlocks(const Variant &variant, const KernelPlan &kernel);

} // namespace gangway
