// Recognises a loop of the host that does nothing but run one compute construct, as in a sweep
// through the planes of a cube.
#pragma once

#include "analysis/Facts.h"

namespace gangway {

/// From one pass to the next, nothing that the construct is given changes but some integers.
struct HostLoop {
  /// An input that changes. It is `offset` past the input `origin`, which may be itself.
  struct Induction {
    std::int64_t step; ///< What each pass adds.
    unsigned origin;
    std::int64_t offset;
  };

  Location location;
  std::map<unsigned, Induction> inductions; ///< By the number of the input.
  /// The loop goes on while this is `goesOnIf`. It is evaluated in each pass before the construct.
  llvm::ICmpInst *test;
  bool goesOnIf;
  std::int64_t closing; ///< By how much each pass makes its left operand gain on its right.

  /// Emits before the construct how many passes are left, with the present one, or fewer.
  llvm::Value *emitPasses(llvm::IRBuilderBase &builder) const;
};

/// `facts` are of the construct's nest as the user wrote it.
std::optional<HostLoop> findHostLoop(const Facts &facts);

/// Lets the host skip the construct. While the returned 64-bit variable is positive, a pass only
/// takes 1 from it. It starts at 0.
llvm::Value *addBypass(const Region &region);

} // namespace gangway
