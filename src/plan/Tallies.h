// Finds the arrays that many threads update atomically at few places, as in a histogram.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// For a kernel with a shared loop.
std::vector<Tally> findTallies(Facts &facts, const Variant &variant, const KernelPlan &kernel);

} // namespace gangway
