// Decides whether a region is split into kernels, or is one gang-redundant kernel.
//
// Splitting lets loops see each other's results, and gives each its own shape. It is used unless a
// `parallel` construct can tell its gangs apart, or has gang loops inside other code.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// Fills in all of `variant` but its verdicts, which it needs, and its schedules.
void partition(Facts &facts, Variant &variant);

/// Whether the gangs of `kernel` share out `loop`.
bool isGangLoop(const Facts &facts, const KernelPlan &kernel, const CountedLoop &loop);

/// Whether `num_gangs` is computed as the program runs, and the kernel cannot count its gangs. Such
/// a clause usually just states the size of the loop, so it is heeded only where it is a limit.
bool gangsAreOnlyALimit(const Facts &facts, const KernelPlan &kernel);

/// Whether `loop` writes private memory that its iterations do not each have.
bool writesOuterPrivate(const Facts &facts, const CountedLoop &loop);

} // namespace gangway
