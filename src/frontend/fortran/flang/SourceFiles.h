// Finds and opens the files that Flang reads: sources, included files and modules.
#pragma once

#include <flang/Parser/source.h>

#include <vector>

namespace gangway::fortran {

/// The sources and included files that Flang has opened so far.
std::vector<const Fortran::parser::SourceFile *> &openedFiles();

} // namespace gangway::fortran
