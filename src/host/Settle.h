// Makes optimised host code do a deferred wait wherever it could tell. See abi/gangway_waits.h.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace gangway {

/// It comes after the optimiser, so it sees which calls remain and hinders no transformation.
void settleWaits(llvm::Module &module);

} // namespace gangway
