// What a lambda from outside a compute construct brings with it (OpenACC 3.4, section 2.6.2).
//
// The IR shows a closure as bytes, so its captures are spelt out here as clauses: each pointer is
// attached if its target is present, and what is captured by reference is mapped and attached.
#pragma once

#include "frontend/c/Marker.h"

namespace gangway::c {

/// Adds those clauses for every closure among the variables that `marker` has listed.
void addCaptureClauses(Marker &marker, const Builder &build);

} // namespace gangway::c
