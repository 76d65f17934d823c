// What the schedulers ask about the shape of a nest.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// A loop with fewer trips than this would leave most lanes idle.
inline constexpr std::int64_t fewestVectorTrips = 16;

/// Parallel loops, outermost first, with nothing between them that threads could not all repeat.
using Band = std::vector<const CountedLoop *>;

/// The longest band that starts at the parallel loop `outer`.
Band bandFrom(Facts &facts, const Variant &variant, const CountedLoop &outer);

/// How many of the first loops of `band` have trip counts that do not vary within the first.
size_t rectangularDepth(llvm::ArrayRef<const CountedLoop *> band);

/// How badly the accesses inside `within` would use memory if neighbouring threads took
/// neighbouring iterations of `loop`: 0 for each that stays put, 1 for each that moves to the next
/// element, and up to 8 for wider steps.
double scatterOf(Facts &facts, const CountedLoop &loop, const CountedLoop &within);

/// Whether each iteration of `loop`, or of a loop inside it, has memory of its own.
bool hasPrivateMemory(const Facts &facts, const CountedLoop &loop);

/// The counted loops of a kernel that no other encloses.
std::vector<const CountedLoop *> topLoops(const KernelPlan &kernel);

} // namespace gangway
