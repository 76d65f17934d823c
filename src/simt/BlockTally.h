// A block's own counts for a Tally.
#pragma once

#include "simt/Threads.h"

namespace gangway {

/// Every thread of the block must reach its construction, and `finish`.
class BlockTally {
public:
  /// Clears the counts. `array` is the address of the tallied object.
  BlockTally(llvm::IRBuilderBase &builder, Threads &threads, const Tally &tally,
             llvm::Value *array);

  /// Applies the update to the block's count for `address`, or calls `direct` if it has none.
  void update(llvm::Value *address, llvm::Value *value, llvm::function_ref<void()> direct);
  /// Applies the counts to the array. It touches only elements that were updated.
  void finish();

private:
  void apply(llvm::Value *address, llvm::Value *value);

  llvm::IRBuilderBase &builder;
  Threads &threads;
  const Tally &tally;
  Reducer reducer;
  llvm::Value *array;
  llvm::Value *counts;
};

} // namespace gangway
