// A plan that does all the passes of a host loop around a construct in one kernel.
//
// The region's function is put in a loop, and planned like any other. If the rewrites can move that
// loop inside the parallel ones, no gang needs what another has stored, and one launch serves. So
// it does if one block can do a pass. The first pass then makes it, and the others skip the
// construct. Where a test fails, each pass runs the region's own plan.
#pragma once

#include "plan/Plan.h"
#include "region/HostLoop.h"

namespace gangway {

struct RegionPlan;

struct MovedLoop {
  MovedLoop(const Region &region, llvm::Function &function, bool safePointers)
      : nest(region, function), versions(nest, safePointers) {}

  Nest nest;
  Versions versions;
  Plan plan; ///< It has one kernel, and no fallback.
  Location location;
  /// Parallel loops that are now within a sequential one, and so within a block; and the loops in
  /// them.
  std::vector<const CountedLoop *> confined;
  /// Stepping scalars that the region would read from the device, if they were there.
  std::vector<const Capture *> mustBeAbsent;
  /// In the host function: how many passes are left, and the variable that addBypass has made. If
  /// that is negative, so many more passes need not try this plan.
  llvm::Value *passes = nullptr, *skipped = nullptr;
};

/// Erases the plan's function too.
struct MovedLoopDeleter {
  void operator()(MovedLoop *moved) const;
};
using MovedLoopOwner = std::unique_ptr<MovedLoop, MovedLoopDeleter>;

/// Null, and nothing has changed, unless a host loop is all around the construct and can be moved.
MovedLoopOwner moveHostLoop(const RegionPlan &plan, ScheduleTable table, bool safePointers);

} // namespace gangway
