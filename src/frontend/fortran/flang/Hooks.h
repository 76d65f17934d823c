// Declares both sides of each HOOK row of Ties.def. A hook's definition starts by calling
// noteFired.
#pragma once

#include "frontend/fortran/flang/Ties.h"

#include <flang/Lower/Bridge.h>
#include <flang/Lower/OpenACC.h>
#include <flang/Lower/OpenMP.h>
#include <flang/Semantics/semantics.h>
#include <flang/Semantics/tools.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Target/LLVMIR/Export.h>

namespace gangway::fortran {

namespace evaluate = Fortran::evaluate;
namespace lower = Fortran::lower;
namespace parser = Fortran::parser;
namespace semantics = Fortran::semantics;

/// The first member of Flang's ModFileWriter and ModFileReader, which no installed header declares.
struct ModFileHandler {
  semantics::SemanticsContext &context;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration.

/// Our functions, which get Flang's calls.
namespace hooks {
#define HOOK(name, function, symbol, Result, parameters)                                           \
  Result name parameters asm("__wrap_" symbol);
#include "frontend/fortran/flang/Ties.def"
} // namespace hooks

/// Flang's own functions.
namespace original {
#define HOOK(name, function, symbol, Result, parameters)                                           \
  Result name parameters asm("__real_" symbol);
#include "frontend/fortran/flang/Ties.def"
} // namespace original

// NOLINTEND(bugprone-macro-parentheses)

} // namespace gangway::fortran
