// The dependence test that compiled programs call before a loop that could not be proved parallel.
#include "abi/OverlapSolver.h"

int32_t gw_may_overlap(gw_term *terms, int64_t count, int64_t low, int64_t high) {
  return gangway::OverlapSolver::mayOverlap({terms, static_cast<size_t>(count)}, low, high) ? 1 : 0;
}
