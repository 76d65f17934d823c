// Finds races in which data decides only which iterations take part, and not where they meet.
//
//   if (a[i] > 0) product[0] *= a[i];
//   if (wet[i]) { fill(scratch); b[i] = use(scratch); }
//
// Any two iterations that pass the test race, so the loop is wrong unless it is pointless.
#pragma once

#include "analysis/Races.h"

namespace gangway {

/// In the loops that are declared independent.
std::vector<Race> findConditionalRaces(Facts &facts);

} // namespace gangway
