// What programs written for the vendor's compilers use, and Flang rejects. Such code is accepted
// by rewriting its parse tree (Extensions.cpp, LaxTypes.cpp), or in the folder flang/ by rewriting
// its files (SourceFiles.cpp), the text of its directives (CookedText.cpp) or its symbols
// (Symbols.cpp), or by dropping Flang's message (Ties.def).
#pragma once

#include <flang/Parser/parse-tree.h>

namespace Fortran::semantics {
class SemanticsContext;
} // namespace Fortran::semantics

namespace gangway::fortran {

/// Before semantic analysis.
void acceptExtensions(Fortran::parser::Program &program, bool cuda);

/// Once names are resolved, and before expressions are analysed.
void convertLaxOperands(Fortran::parser::Program &program,
                        Fortran::semantics::SemanticsContext &context);

} // namespace gangway::fortran
