// Whether a region may change what it loads from an object. If not, the host can read that for it.
//
// A call that changed what each iteration of an independent loop reads would be a race, so it is
// taken not to. That fails if the loop has but one iteration, so the kernel checks. The check is
// optimised away once the link has inlined a callee that stores nothing.
#pragma once

#include "analysis/Memory.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace gangway {

/// A member that the host has read, and a call that is trusted to leave it alone.
struct TrustedCall {
  llvm::WeakVH call;
  const Capture *parent;
  std::int64_t offset;
  llvm::Type *type;

  bool operator==(const TrustedCall &) const = default;
};
using TrustedCalls = std::vector<TrustedCall>;

/// It holds while the region's blocks and branches stay as they are.
class Changes {
public:
  explicit Changes(const Region &region);

  /// Whether anything in the region might write what `load` reads, at `offset` in `parent` or, with
  /// none, anywhere in it. Under Assume::Disjoint, a store by another name is taken not to.
  bool mayChange(const llvm::LoadInst &load, const Capture &parent,
                 std::optional<std::int64_t> offset, Assume assume = Assume::Nothing);
  /// That looks only at what calls are given. This asks whether one may find the data by itself.
  bool calleesMayChange(const llvm::LoadInst &load, const Capture &parent,
                        std::optional<std::int64_t> offset);
  /// Adds the calls that those two have trusted for `load`, which the host is now to read.
  void relyOn(const llvm::LoadInst &load, TrustedCalls &calls) const;

private:
  bool trusts(llvm::CallBase &call, const llvm::LoadInst &load, const Capture &parent,
              std::optional<std::int64_t> offset);

  const Region &region;
  llvm::DominatorTree dominators;
  llvm::LoopInfo cycles;
  llvm::SmallPtrSet<const llvm::Loop *, 8> independent;
  llvm::DenseMap<const llvm::LoadInst *, TrustedCalls> trusted;
};

/// Last, when nothing more will be read by the host: stops a kernel whose call changes its member.
void checkTrustedCalls(Region &region, const TrustedCalls &calls);

} // namespace gangway
