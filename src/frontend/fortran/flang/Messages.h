// Messages about the source being compiled. Flang's own are dropped or softened as the DROP and
// WARN rows of Ties.def say, where Gangway compiles the code rightly or a later step judges it.
#pragma once

#include "frontend/fortran/flang/Ties.h"
#include "support/Diagnostics.h"

#include <flang/Parser/parsing.h>

namespace gangway::fortran {

/// The source being compiled, and a way to give our own messages about it.
struct Source {
  Fortran::parser::Parsing &parsing;
  Diagnostics &diagnostics;

  [[nodiscard]] Location locate(Fortran::parser::CharBlock place) const;
  void warning(Fortran::parser::CharBlock place, const llvm::Twine &text) const;
  void error(Fortran::parser::CharBlock place, const llvm::Twine &text) const;
};
/// The source is global because Flang cannot pass it to the hooks.
inline const Source *currentSource = nullptr;

/// Whether `text` is all of `pattern`, in which * stands for any characters.
bool matches(llvm::StringRef pattern, llvm::StringRef text);

/// Applies a WhereMarked row to the messages that point to the very start of `place`.
void dropMessageAt(Fortran::parser::CharBlock place, Tie row);

/// Applies a ForNames row to the messages whose first quoted word is `name`.
void dropMessageAbout(Fortran::parser::CharBlock name, Tie row);

/// Applies the WithManagedHeap rows from now on.
void assumeManagedHeap();

/// For -w, under which Flang still gives the warnings that have no flag of their own.
void dropAllWarnings();

} // namespace gangway::fortran
