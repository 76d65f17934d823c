// Decides whether two accesses can touch the same byte: by proof, or by a test for the host.
#pragma once

#include "analysis/Facts.h"
#include "analysis/Guards.h"

namespace gangway {

/// The arguments of gw_may_be_solved, as values that the host can compute.
struct System {
  std::vector<Polynomial> entries;
  size_t unknowns = 0, nonzero = 0;

  bool operator==(const System &) const = default;
};

/// Systems that the host must find to have no solution.
using Tests = std::vector<System>;
void addTests(Tests &tests, llvm::ArrayRef<System> more);

/// Which two executions of the accesses are compared. Both are in one execution of `scope`.
struct Iterations {
  enum class Order : std::uint8_t { Any, Different, Earlier };
  const CountedLoop &scope;
  /// How the first access's iteration of `loop` stands to the second's.
  Order order = Order::Any;
  const CountedLoop &loop = scope;
};

/// Whether the accesses never conflict. Under Assume::Disjoint that may rest on tests, which are
/// added to `tests` if a typical run would pass them.
bool areApart(Facts &facts, const Access &first, const Access &second, const Iterations &iterations,
              Assume assume, Tests &tests);

/// Likewise, whether `value` is never below 0 in `block`.
bool isNeverNegative(Facts &facts, const Polynomial &value, const llvm::BasicBlock *block,
                     Tests &tests);

} // namespace gangway
