// CUDA Fortran, from HLFIR and Flang's cuf operations to the calls of abi/gangway_cuda.h.
#pragma once

#include "frontend/fortran/ir/Unit.h"

namespace gangway::fortran {

/// Waits for a stream's work, before a `!$cuf kernel` loop that names it.
void waitForStream(fir::FirOpBuilder &builder, mlir::Location loc, mlir::Value stream);

} // namespace gangway::fortran
