// Turns what a directive says into what it means: the rules of a compute construct, and the
// records that the runtime gets. No later stage reads a directive's kind or a clause.
#pragma once

#include "nest/Region.h"
#include "support/PipelineOptions.h"

namespace gangway {

/// A region with no body and no captures yet, for the compute construct `marker`.
Region resolveRegion(const Marker &marker, const DirectiveTables &tables,
                     const PipelineOptions &options);

/// For a marker that is neither a compute construct nor a loop.
DataDirective resolveDataDirective(const Marker &marker);

/// What the runtime does for a clause that does not privatise.
gw_action actionOf(Clause::Kind kind);

/// The memory that `clause` names, with that action.
DataRecord resolveClause(const Marker &marker, const Clause &clause);

} // namespace gangway
