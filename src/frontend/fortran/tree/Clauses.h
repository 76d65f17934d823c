// Reads a directive's clauses into its marker, evaluating their operands where it stands.
#pragma once

#include "frontend/fortran/ir/Unit.h"
#include "frontend/fortran/tree/Flatten.h"

#include <flang/Lower/AbstractConverter.h>

namespace gangway::fortran {

namespace semantics = Fortran::semantics;

/// Emits the marker of any directive but an End.
Marker &emitDirective(Unit &unit, Fortran::lower::AbstractConverter &converter,
                      semantics::SemanticsContext &context, const FlatDirective &directive);

Fortran::common::OpenACCDeviceType deviceTypeOf(const Unit &unit);

/// Whether a `declare` directive gives the variable a device copy for the whole run, rather than
/// for one call of a procedure.
bool isDeclaredForWholeRun(const semantics::Symbol &symbol);

/// The variable that `symbol` now names in the code being lowered, or null.
hlfir::DeclareOp declarationOf(Fortran::lower::AbstractConverter &converter,
                               const semantics::Symbol &symbol);

} // namespace gangway::fortran
