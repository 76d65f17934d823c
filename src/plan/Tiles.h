// Finds nests like a product of matrices, whose blocks can share what they read.
//
// Two loops of a band pick a row and a column of the result, and an inner loop combines values
// that depend on the row alone with values that depend on the column alone. A block then takes a
// tile of the result, and stages each of those values once in shared memory. An all-pairs nest
// is the case of one row.
#pragma once

#include "plan/Bands.h"

namespace gangway {

/// Schedules with a Tiling, the largest tiles first; or none, if `band` has another shape.
std::vector<Schedule> scheduleTiles(Facts &facts, const Variant &variant, const Band &band);

} // namespace gangway
