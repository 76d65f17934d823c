// How well a loop walks memory.
#pragma once

#include "analysis/Facts.h"

namespace gangway {

/// Whether `loop` is known to have so few trips that most lanes of a warp would be idle.
bool isShort(Facts &facts, const CountedLoop &loop);

/// How badly the accesses inside `within` would use memory if neighbouring threads took
/// neighbouring iterations of `loop`: 0 for each that stays put, 1 for each that moves to the next
/// element, and up to 8 for wider steps.
double scatterOf(Facts &facts, const CountedLoop &loop, const CountedLoop &within);

} // namespace gangway
