// Looks at directives as they stand in the user's files, for what Flang would take for a comment or
// report as a bare byte.
#pragma once

#include "support/Diagnostics.h"

#include <llvm/ADT/StringRef.h>

namespace gangway::fortran {

/// Reports pasted characters in the directives of a file, and those that are in the wrong column.
void checkDirectiveLines(llvm::StringRef path, llvm::StringRef text, bool isFixedForm,
                         Diagnostics &diagnostics);

} // namespace gangway::fortran
