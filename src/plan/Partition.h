// Divides a region into kernels.
//
// Each top-level parallel loop gets a kernel of its own, so the region does what one gang would do
// and loops see each other's results. Only a `parallel` construct that can tell its gangs apart,
// or that has gang loops inside other code, becomes one gang-redundant kernel.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// Fills in all of `variant` but its verdicts, which it needs, and its schedules.
void partition(Facts &facts, Variant &variant);

/// Whether the gangs of `kernel` share out `loop`.
bool isGangLoop(const Facts &facts, const Variant &variant, const KernelPlan &kernel,
                const CountedLoop &loop);

/// Whether `loop` writes an alloca of the region's own scope.
bool writesRegionPrivate(const Facts &facts, const CountedLoop &loop);

} // namespace gangway
