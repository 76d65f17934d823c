// The host's side of a compute construct.
#pragma once

#include "lower/Pipeline.h"
#include "lower/ScalarAliases.h"
#include "plan/DataPlan.h"
#include "plan/Plan.h"

namespace gangway {

/// All that is decided about a region. It owns the copies of the region's function.
struct PlannedRegion {
  std::optional<Nest> nest;
  std::optional<Versions> versions;
  Plan plan;
  std::vector<ImplicitData> implicit;

  [[nodiscard]] Facts &facts() { return versions->original().facts; }
};

/// At the region's marker: maps its data, picks a variant, makes and launches its kernels, and
/// unmaps the data. `inMemory` serves where `aliases` has scalars, and they fail its test.
void emitLaunches(PlannedRegion &usual, const ScalarAliases &aliases, PlannedRegion &inMemory,
                  const LowerOptions &options);

} // namespace gangway
