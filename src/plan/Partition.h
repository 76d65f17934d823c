// Decides whether a region is split into kernels, or is one gang-redundant kernel.
//
// Splitting gives the region its serial meaning: loops see each other's results, and each has its
// own shape. A `parallel` construct stays whole if the program can tell its gangs apart, or to save
// the launches of gang loops within other code, if no gang then needs what another has stored.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// Fills in all of `variant` but its schedules, and needs its verdicts. With `keepsIterations`, it
/// may count on gang loops of one length to be shared out alike, and then says so in the variant.
void partition(Facts &facts, Variant &variant, bool keepsIterations);

/// Whether the gangs of `kernel` share out `loop`.
bool isGangLoop(const Facts &facts, const KernelPlan &kernel, const CountedLoop &loop);

/// Whether the program may count on which gang runs each iteration of the gang loop `loop`.
bool isDealtInChunks(const Facts &facts, const Variant &variant, const CountedLoop &loop);

/// Whether `num_gangs` is computed as the program runs, and the kernel cannot count its gangs. Such
/// a clause usually just states the size of the loop, so it is heeded only where it is a limit.
bool gangsAreOnlyALimit(const Facts &facts, const KernelPlan &kernel);

} // namespace gangway
