// The arrays that a kernel's shared loop only updates atomically, at places where threads may meet.
#pragma once

#include "plan/Plan.h"

namespace gangway {

struct AtomicTarget {
  const Object *object;
  llvm::AtomicRMWInst *update; ///< One of the updates, which all have its operator and type.
  Fold fold;
  /// The bytes from the object's start that the updates can reach, if the compiler can tell.
  std::optional<std::uint64_t> extent;
};

std::vector<AtomicTarget> findAtomicTargets(const Variant &variant, const KernelPlan &kernel);

} // namespace gangway
