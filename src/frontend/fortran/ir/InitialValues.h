// The initial values of static arrays, on their way to LLVM. Flang sets one element at a time, and
// LLVM would make a new array for each, which takes time in the square of the length.
#pragma once

#include <mlir/IR/MLIRContext.h>

namespace gangway::fortran {

/// Must come before MLIR's own translations are registered.
void registerGatheredElements(mlir::MLIRContext &context);

/// Makes one operation of the elements of each array, in a module that is about to be translated.
void gatherInitialElements(mlir::Operation *module);

} // namespace gangway::fortran
