// -Msave: local variables keep their values between calls, except in procedures that are device
// code, where each thread needs its own.
#pragma once

#include <map>
#include <string>

namespace Fortran::parser {
struct Program;
} // namespace Fortran::parser
namespace Fortran::semantics {
class SemanticsContext;
} // namespace Fortran::semantics

namespace gangway::fortran {

/// After semantic analysis, gives those variables the SAVE attribute. Returns the procedure of
/// each, by their symbols in MLIR, since another file's device code may yet call it.
std::map<std::string, std::string> saveLocals(const Fortran::parser::Program &program,
                                              Fortran::semantics::SemanticsContext &context);

} // namespace gangway::fortran
