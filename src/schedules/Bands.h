// What the schedulers ask about the shape of a nest.
#pragma once

#include "analysis/Strides.h"
#include "plan/Plan.h"

namespace gangway {

/// Parallel loops, outermost first, with nothing between them that threads could not all repeat.
using Band = std::vector<const CountedLoop *>;

/// The longest band that starts at the parallel loop `outer`.
Band bandFrom(Facts &facts, const Variant &variant, const CountedLoop &outer);

/// Whether `loop` is innermost and short, and parallel only by a run-time test. Sharing it out
/// seldom repays the test and the second set of kernels.
bool isNotWorthATest(Facts &facts, const Variant &variant, const CountedLoop &loop);

/// How many of the first loops of `band` have trip counts that do not vary within the first.
size_t rectangularDepth(const Facts &facts, const Variant &variant, const Band &band);

/// The one loop in `loop`, if it always runs, as often in each iteration, after code that has no
/// effect and whose loads it leaves unchanged or only starts from. Otherwise null.
const CountedLoop *soleInnerLoop(const Facts &facts, const Variant &variant,
                                 const CountedLoop &loop);

/// Whether the host has the trip counts of `band`, which carries nothing and has no private memory.
bool isPlainBand(Facts &facts, const Band &band);

/// Whether some access in `within` runs along `slow` while `fast` takes it across, as in a
/// transposition.
bool crosses(Facts &facts, const CountedLoop &slow, const CountedLoop &fast,
             const CountedLoop &within);

/// Whether each iteration of `loop`, or of a loop inside it, has memory of its own.
bool hasPrivateMemory(const Facts &facts, const CountedLoop &loop);

} // namespace gangway
