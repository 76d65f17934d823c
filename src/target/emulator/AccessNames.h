// Finds the user's name for what a load or a store of device code touches, for the emulator's
// faults.
#pragma once

#include "target/Program.h"

namespace gangway {

/// On a load or a store that the planner has emitted: the name of its variable, and then that of
/// the member if it loads a pointer.
inline constexpr const char *accessedVariableKey = "gw.variable";
/// Ends the name of a kernel's parameter, after that of the variable that it leads into.
inline constexpr const char *parameterSuffix = ".parameter";

/// Such as `'a'` or `a pointer in 'mesh'`. Empty if nothing is known.
std::string nameOfAccessed(const llvm::Use &pointer, const DeviceProgram &program);

} // namespace gangway
