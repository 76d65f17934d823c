// All that the stages have decided about one compute construct.
#pragma once

#include "plan/MovedLoop.h"
#include "region/DataRules.h"

namespace gangway {

/// A RegionPlan owns the region's function, and the rewritten copies of that.
struct RegionPlan {
  explicit RegionPlan(std::unique_ptr<Region> region) : region(std::move(region)) {}
  RegionPlan(const RegionPlan &) = delete;
  RegionPlan &operator=(const RegionPlan &) = delete;
  ~RegionPlan() {
    moved.reset();
    versions.reset();
    nest.reset();
    if (region->function)
      region->function->eraseFromParent();
  }

  std::unique_ptr<Region> region;
  std::unique_ptr<Nest> nest;
  std::unique_ptr<Versions> versions;
  std::vector<DataDecision> data;
  Plan plan;
  /// Scalars that may have a second name. Where the host finds that one has, `inMemory` runs.
  std::vector<const Capture *> aliasedScalars;
  std::unique_ptr<RegionPlan> inMemory;
  MovedLoopOwner moved; ///< If a host loop around the construct can run in its kernel.

  /// Of the nest as the user wrote it, for which the data is mapped.
  [[nodiscard]] Facts &facts() const { return versions->original().facts; }
};

} // namespace gangway
