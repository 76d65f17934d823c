// Decides whether the iterations of a loop may run in parallel.
#pragma once

#include "analysis/Meetings.h"
#include "analysis/Reductions.h"

namespace gangway {

struct Verdict {
  bool parallel = false;
  std::vector<Carried> carried;
  Tests tests;        ///< What the verdict rests on. Only under Assume::Disjoint.
  std::string reason; ///< Why it is not parallel, unless that was asked for.
  std::string advice;
};

Verdict judge(Facts &facts, const CountedLoop &loop, Assume assume);

/// The accesses in `loop` to memory that its iterations share.
std::vector<const Access *> sharedAccesses(const Facts &facts, const CountedLoop &loop);

/// Two of `accesses` that may meet, the first of them a write. If there are none, what that rests
/// on is added to `tests`.
std::optional<std::pair<const Access *, const Access *>>
findDependence(Facts &facts, llvm::ArrayRef<const Access *> accesses, const Iterations &iterations,
               Assume assume, Tests &tests);

} // namespace gangway
