#include "frontend/fortran/ir/Cuda.h"

namespace gangway::fortran {

void waitForStream(fir::FirOpBuilder &, mlir::Location, mlir::Value) {}

} // namespace gangway::fortran
