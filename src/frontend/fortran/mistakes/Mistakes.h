// Turns Flang's errors into one for each mistake, with its cause and remedy. It runs only when the
// compilation has already failed, and always leaves an error.
#pragma once

#include <flang/Frontend/CompilerInstance.h>

namespace gangway::fortran {

/// From now on, the errors of each stage are reduced before they are printed. If the scan fails
/// at a directive, `checkDirectives` runs first, and says whether it has reported errors of its
/// own.
void reportEachMistakeOnce(Fortran::frontend::CompilerInstance &compiler,
                           std::function<bool()> checkDirectives);

} // namespace gangway::fortran
