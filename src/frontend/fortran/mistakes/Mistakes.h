// Turns Flang's errors into one for each mistake, with its cause and remedy. It runs only when the
// compilation has already failed, and always leaves an error.
#pragma once

#include <flang/Frontend/CompilerInstance.h>

namespace gangway::fortran {

/// From now on, the errors of each stage are reduced before they are printed.
void reportEachMistakeOnce(Fortran::frontend::CompilerInstance &compiler);

} // namespace gangway::fortran
