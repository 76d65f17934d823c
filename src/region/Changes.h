// Whether a region may change what it loads from an object. If not, the host can read that for it.
#pragma once

#include "analysis/Memory.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace gangway {

/// It holds while the region's blocks and branches stay as they are.
class Changes {
public:
  explicit Changes(const Region &region);

  /// Whether anything in the region might write what `load` reads, at `offset` in `parent` or, with
  /// none, anywhere in it. Under Assume::Disjoint, a store by another name is taken not to.
  [[nodiscard]] bool mayChange(const llvm::LoadInst &load, const Capture &parent,
                               std::optional<std::int64_t> offset,
                               Assume assume = Assume::Nothing) const;
  /// That looks only at what calls are given. This asks whether one may find the data by itself.
  [[nodiscard]] bool calleesMayChange(const llvm::LoadInst &load, const Capture &parent) const;

private:
  /// Whether a directive says that `call` leaves alone the one place that `load` reads. It does if
  /// each iteration of an independent loop around the call reads that place.
  [[nodiscard]] bool isVouchedFor(const llvm::CallBase &call, const llvm::LoadInst &load) const;

  const Region &region;
  llvm::DominatorTree dominators;
  llvm::LoopInfo cycles;
  llvm::SmallPtrSet<const llvm::Loop *, 8> independent;
};

} // namespace gangway
