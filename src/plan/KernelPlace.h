// The line by which reports, traces and the profile know a kernel.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// For a kernel that runs only code between the loops of a `kernels` construct, the first scalar
/// statement that stores data, or reads what the construct stores. Otherwise its own location.
Location placeOf(const Variant &variant, const KernelPlan &kernel);

} // namespace gangway
