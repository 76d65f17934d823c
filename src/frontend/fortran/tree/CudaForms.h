// The parts of CUDA Fortran that Flang lacks, rewritten as parts that it has.
#pragma once

#include <flang/Parser/parse-tree.h>

namespace gangway::fortran {

/// Whether it uses `cublas`, whose generic names choose by where the data is. Flang takes the
/// variables of `host_data` for device data only in CUDA Fortran.
bool needsDeviceGenerics(const Fortran::parser::Program &program);

/// Before semantic analysis.
void acceptCudaForms(Fortran::parser::Program &program);

} // namespace gangway::fortran
