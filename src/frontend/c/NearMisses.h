// Pragmas that were meant to be OpenACC directives, and that Clang would pass over in silence.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace gangway::c {

/// From now on, reports each pragma that has a pasted character, or whose `acc` is misspelt or
/// missing.
void watchForNearMisses(clang::Preprocessor &preprocessor);

} // namespace gangway::c
