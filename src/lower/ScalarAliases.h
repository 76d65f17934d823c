// Scalars that a construct may also reach through a pointer, a reference or an equivalence.
//
// A scalar is held in a register, where a store by another name would not reach it. So a construct
// with such scalars is compiled a second time, with them in memory. Before it maps anything, the
// host compares their addresses with where the accesses can go, and picks one of the two. The same
// goes for the bounds of loops that the host reads from data (LoadedBounds.h).
#pragma once

#include "lower/HostEvaluator.h"

namespace gangway {

/// A copy of `region`, whose captures are not yet bound. The caller erases its function.
std::unique_ptr<Region> copyForAliases(const Region &region);

class ScalarAliases {
public:
  explicit ScalarAliases(Facts &facts);

  /// Those that the languages' rules do not keep apart from the accesses, or from each other.
  std::vector<const Capture *> scalars;

  /// Marks the scalars in `copy`, which came from copyForAliases.
  void keepInMemory(Region &copy) const;
  /// Whether any of them may be reached by another name in this run.
  llvm::Value *emitTest(llvm::IRBuilderBase &builder, Construct &construct,
                        HostEvaluator &host) const;

private:
  Facts &facts;
};

} // namespace gangway
