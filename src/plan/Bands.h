// What the schedulers ask about the shape of a nest.
#pragma once

#include "analysis/Strides.h"
#include "plan/Plan.h"

namespace gangway {

/// Parallel loops, outermost first, with nothing between them that threads could not all repeat.
using Band = std::vector<const CountedLoop *>;

/// The longest band that starts at the parallel loop `outer`.
Band bandFrom(Facts &facts, const Variant &variant, const CountedLoop &outer);

/// How many of the first loops of `band` have trip counts that do not vary within the first.
size_t rectangularDepth(llvm::ArrayRef<const CountedLoop *> band);

/// Whether each iteration of `loop`, or of a loop inside it, has memory of its own.
bool hasPrivateMemory(const Facts &facts, const CountedLoop &loop);

/// The counted loops of a kernel that no other encloses.
std::vector<const CountedLoop *> topLoops(const KernelPlan &kernel);

} // namespace gangway
