// Which of the host's scalars, and what arithmetic on them, kernels can take over. See Futures.h.
#pragma once

#include "nest/Region.h"

namespace gangway {

bool isFloatOrDouble(const llvm::Type *type);

/// The type of the scalar at `address`, if `host` can reach it in no other way than by loads and
/// stores of that very address, by calls and by its `markers`. Otherwise null.
llvm::Type *typeOfLoneScalar(const llvm::Value &address, const llvm::Function &host,
                             llvm::ArrayRef<Marker> markers);

/// Whether an operation is short enough for each thread, and gives a device the host's bits.
bool suitsKernels(const Formula &operation);

} // namespace gangway
