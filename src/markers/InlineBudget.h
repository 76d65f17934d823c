// Which routines may be copied into their callers. Copies multiply at each level of a call tree, so
// without a budget a few lines of source would take minutes to compile.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>

namespace llvm {
class Function;
} // namespace llvm

namespace gangway {

class InlineBudget {
public:
  /// False for a routine that, with all that is inlined into it, is large and mostly copies. One
  /// that leads to a loop directive may be larger, since as a call it runs on one thread.
  bool allows(const llvm::Function &routine);
  /// Whether the routine, or one that is inlined into it, holds a directive.
  bool leadsToDirectives(const llvm::Function &routine) { return expand(routine).parallel != 0; }

private:
  struct Expansion {
    std::uint64_t own = 0;   ///< The weight of the routine's own code.
    std::uint64_t whole = 0; ///< With that of the callees that are allowed.
    /// With that of only those which lead to directives; 0 if it leads to none itself.
    std::uint64_t parallel = 0;
    bool isAllowed = false;
  };
  Expansion expand(const llvm::Function &routine);
  /// The weight of `routine` and its callees, each counted once.
  std::uint64_t sourceWeightOf(const llvm::Function &routine) const;

  llvm::DenseMap<const llvm::Function *, Expansion> expansions;
};

} // namespace gangway
