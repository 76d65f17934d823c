// From a directive's clauses to the fields of its marker.
#pragma once

#include "frontend/c/Marker.h"

namespace gangway::c {

/// Gives `marker` its share of the clauses: of a combined construct, the Loop takes those that a
/// loop can have, and the compute directive the rest.
void addClauses(Marker &marker, const Instance &instance, const Translation &translation);

} // namespace gangway::c
