// How the threads of a kernel find their places and work together.
//
// A team is the threads that differ only along some axes: a whole block, or one row of it. A team's
// size is a power of two, or else whole warps. A row wider than a warp is the only row of its
// block. On the CPU a block is one thread, and every team operation does nothing.
#pragma once

#include "nest/Fold.h"
#include "plan/Plan.h"
#include "simt/Control.h"

namespace gangway {

class Threads {
public:
  /// For a SIMT kernel whose blocks have threads along `axes` alone.
  Threads(llvm::IRBuilderBase &builder, Axes axes) : builder(builder), all(axes) {}
  /// For the CPU, given the addresses of a gang's three indices and of the three counts.
  Threads(llvm::IRBuilderBase &builder, llvm::Value *gang, llvm::Value *gangs)
      : builder(builder), gang(gang), gangs(gangs) {}

  [[nodiscard]] Axes axes() const { return all; }

  /// From here on, blocks have the numbers that `order` says, which is a gw_order in one word.
  void numberBlocksBy(llvm::Value *order, bool mayHaveBands);

  /// These return 64-bit numbers.
  llvm::Value *index(Dimension dimension);
  llvm::Value *size(Dimension dimension);
  llvm::Value *index(llvm::ArrayRef<Dimension> slowestFirst);
  llvm::Value *size(llvm::ArrayRef<Dimension> dimensions);
  llvm::Value *rank(Axes team) { return index(dimensionsOf(team)); }
  llvm::Value *count(Axes team) { return size(dimensionsOf(team)); }
  llvm::Value *gangRank();
  llvm::Value *gangCount();

  /// Hides how a number was made, so that LLVM does not spend registers on hoisting its uses.
  llvm::Value *opaque(llvm::Value *number);

  llvm::Value *isLeader(Axes team);
  void barrier(Axes team);
  /// Gives every thread of the team the leader's `value`.
  llvm::Value *broadcast(Axes team, llvm::Value *value);
  /// Folds the team's values in a fixed order. Only the leader has the result.
  llvm::Value *reduce(Axes team, const Reducer &reducer, llvm::Value *value);
  /// Whether this team is the last of `teams` to get here with `ticket`. If so it sees all that the
  /// others stored. The team is a block or one thread.
  llvm::Value *isLast(Axes team, llvm::Value *ticket, llvm::Value *teams);
  llvm::Value *blockMemory(std::uint64_t bytes);

private:
  static llvm::SmallVector<Dimension, 3> dimensionsOf(Axes team);
  llvm::Value *query(const char *name, unsigned axis);
  llvm::Value *synchronise(const char *name, llvm::Type *result,
                           llvm::ArrayRef<llvm::Value *> with);
  llvm::Value *spansWarps(Axes team);
  llvm::Value *laneMask(Axes team);
  llvm::Value *shuffle(Axes team, int mode, llvm::Value *value, llvm::Value *operand);
  llvm::Value *sharedSlots(llvm::Type *type, unsigned count);
  void fence();

  llvm::IRBuilderBase &builder;
  Axes all = 0;
  llvm::Value *gang = nullptr;
  llvm::Value *gangs = nullptr;
  std::array<llvm::Value *, 3> blockIndices{}, blockCounts{}; ///< If they are not the hardware's.
  /// Where the last barrier ended, and whose it was.
  llvm::BasicBlock *barrierBlock = nullptr;
  size_t barrierPosition = 0;
  Axes barrierTeam = 0;
};

/// A block's own memory of `bytes`, as a plain pointer.
llvm::Value *createSharedMemory(llvm::IRBuilderBase &builder, std::uint64_t bytes);

} // namespace gangway
