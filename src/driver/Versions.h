// Refuses the objects and libraries that another version of Gangway made.
#pragma once

#include "support/Diagnostics.h"

#include <llvm/ADT/StringRef.h>

namespace gangway::driver {

/// `trace` is the linker's list of the files that it read, with `archive(member)` for a member.
/// Reports each of them whose device section cannot be read, and returns false if there is one.
bool checkVersions(llvm::StringRef trace, Diagnostics &diagnostics);

} // namespace gangway::driver
