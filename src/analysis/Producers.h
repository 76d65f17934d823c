// Which iteration of an earlier nest has stored the value that a load reads.
#pragma once

#include "analysis/DependenceTest.h"

namespace gangway {

struct Producer {
  const Access *store = nullptr;
  /// The loops around the store that do not hold the load, outermost first, and the counter of each
  /// in terms of what the load's place has.
  llvm::SmallVector<const CountedLoop *, 4> loops;
  llvm::SmallVector<Polynomial, 4> counters;
  /// Those that may happen from the start of `loops` until the load.
  std::vector<const Access *> writesMeanwhile;
  Tests tests; ///< What the answer rests on.
  /// Where they fail, the load may read an element that `loops` have not stored.
  bool mayMiss = false;
};

/// Other iterations of `loops` may store to the same element, unless the loops are parallel.
std::optional<Producer> producerOf(Facts &facts, const Access &load);

} // namespace gangway
