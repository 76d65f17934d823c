// Decides whether the iterations of a loop may run in parallel.
#pragma once

#include "analysis/DependenceTest.h"
#include "analysis/Reductions.h"

namespace gangway {

struct Verdict {
  bool parallel = false;
  std::vector<Carried> carried;
  Tests tests;        ///< What the verdict rests on. Only under Assume::Disjoint.
  std::string reason; ///< Why it is not parallel, unless that was asked for.
  std::string advice;
  /// Each gang carries values of its own through its share of the iterations, in their order.
  bool perGang = false;
};

Verdict judge(Facts &facts, const CountedLoop &loop, Assume assume);

/// The accesses in `loop` to memory that its iterations share.
std::vector<const Access *> sharedAccesses(const Facts &facts, const CountedLoop &loop);

/// Those of `accesses` for which the user's directive on `loop` does not vouch.
std::vector<const Access *> inDoubt(const Facts &facts, const CountedLoop &loop,
                                    std::vector<const Access *> accesses);

/// Two of `accesses` that may meet, the first of them a write. If there are none, what that rests
/// on is added to `tests`.
std::optional<std::pair<const Access *, const Access *>>
findDependence(Facts &facts, llvm::ArrayRef<const Access *> accesses, const Iterations &iterations,
               Assume assume, Tests &tests);

} // namespace gangway
