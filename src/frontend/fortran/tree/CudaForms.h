// The parts of CUDA Fortran that Flang lacks, rewritten as parts that it has.
#pragma once

#include <flang/Parser/message.h>
#include <flang/Parser/parse-tree.h>

namespace gangway::fortran {

/// Before semantic analysis.
void acceptCudaForms(Fortran::parser::Program &program, bool managedHeap);

/// Whether the message refuses CUDA Fortran that Gangway compiles, or that a later step judges.
bool isNeedlessForCuda(const Fortran::parser::Message &message);

} // namespace gangway::fortran
