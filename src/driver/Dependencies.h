// The rules for make that -M and -MD ask for. Clang writes those of C and C++.
#pragma once

#include "driver/Workspace.h"

namespace gangway::driver {

std::string quotedForMake(llvm::StringRef path);

/// The left side of a source's rule, and the file that it goes to.
std::string dependencyTargets(const Input &input, const Options &options);
std::string dependencyFile(const Input &input, const Options &options);

/// `listFile` has the path of each file that the Fortran front end read, ended by a zero.
bool writeFortranDependencies(const Input &input, llvm::StringRef listFile, Workspace &workspace);

} // namespace gangway::driver
