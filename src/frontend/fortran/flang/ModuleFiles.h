// Gives module files Gangway's version in place of Flang's, which is always 1.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace gangway::fortran {

/// `text` is that of any file that Flang has opened. If it is a module file of this version, it
/// gets Flang's version back. If it is one of another, the result says so, to follow its name.
std::string acceptModuleFile(llvm::StringRef text);

} // namespace gangway::fortran
