// The names of the rows of Ties.def, and the trace of those that fire.
#pragma once

namespace gangway::fortran {

enum class Tie {
#define HOOK(name, ...) name,
#define DROP(name, ...) name,
#define WARN(name, ...) name,
#include "frontend/fortran/flang/Ties.def"
};

/// Says that Flang has called a hook, or given a message that a row matches. Under
/// GANGWAY_TRACE_FLANG=1, the row's name is printed the first time.
void noteFired(Tie tie);

} // namespace gangway::fortran
