// -gpu=autocompare: the loop that runs a compute construct on the device, and then on the host.
// See abi/gangway_checks.h.
#pragma once

#include "host/Mappings.h"

namespace gangway {

class AutoCompare {
public:
  /// Starts the loop, before the construct begins. Unless `isWanted`, nothing here emits any code.
  AutoCompare(llvm::IRBuilderBase &builder, bool isWanted);

  /// Call it once the data is mapped.
  void begin(const Region &region, ConstructCalls &construct, HostEvaluator &host,
             const Mappings &mappings);
  /// Ends the loop, after the launches.
  void end(ConstructCalls &construct);
  /// What `condition` was in the first run, for a choice that both must make alike. Call it before
  /// `end`.
  llvm::Value *keepFirst(llvm::Value *condition);

private:
  void describe(const Capture &capture, bool isFortran, HostEvaluator &host, llvm::Value *record);

  llvm::IRBuilderBase &builder;
  llvm::BasicBlock *start = nullptr;
};

} // namespace gangway
