// Looks at directives as they stand in the user's files, for what Flang would take for a comment,
// cut off or report as a bare byte.
#pragma once

#include "support/Diagnostics.h"

#include <llvm/ADT/StringRef.h>

namespace gangway::fortran {

/// Reports pasted characters in the directives of a file, sentinels that are misspelt or misplaced,
/// and clauses past the last column. `fixedColumns` is the width of fixed form, or 0 for free form.
void checkDirectiveLines(llvm::StringRef path, llvm::StringRef text, unsigned fixedColumns,
                         Diagnostics &diagnostics);

} // namespace gangway::fortran
