// Shares out an inner reduction among blocks, for when the loops around it are too short to fill
// a GPU. The last block to finish an iteration's reduction runs the rest of that iteration.
#pragma once

#include "plan/Bands.h"

namespace gangway {

/// A schedule with a `longSum`, if `band` holds such a reduction and nothing else of weight.
std::optional<Schedule> scheduleLongSum(Facts &facts, const Variant &variant, const Band &band);

} // namespace gangway
