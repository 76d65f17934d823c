// What programs written for the vendor's compilers use, and Flang rejects. Such code is accepted
// by rewriting its text (SourceText.cpp), its parse tree (Extensions.cpp) or its symbols
// (Symbols.cpp), or by dropping Flang's message (Messages.cpp).
#pragma once

#include <flang/Parser/parse-tree.h>

namespace gangway::fortran {

/// Before parsing: moves each `!$acc routine(name)` that stands just before its procedure inside.
void moveRoutineDirectives(Fortran::parser::CharBlock cookedSource);

/// Before semantic analysis.
void acceptExtensions(Fortran::parser::Program &program, bool cuda);

/// Drops the messages that hold `part`, if they point to the very start of `place`.
void dropMessagesAt(Fortran::parser::CharBlock place, const char *part);

} // namespace gangway::fortran
