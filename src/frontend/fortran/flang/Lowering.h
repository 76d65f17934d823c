// Runs Flang's lowering, whose hooks hand each directive to us.
#pragma once

#include "frontend/fortran/ir/Unit.h"
#include "frontend/fortran/tree/Flatten.h"

#include <flang/Lower/Bridge.h>

namespace gangway::fortran {

/// Lowers a checked parse tree to the bridge's module, with placeholders for its directives.
void lowerProgram(Unit &unit, Fortran::lower::LoweringBridge &bridge, parser::Program &program);

} // namespace gangway::fortran
