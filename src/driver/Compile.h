// One source file, through its front end, the middle end and LLVM.
#pragma once

#include "driver/Workspace.h"

namespace gangway::driver {

/// Takes `input` as far as the command's goal, or to an object if that is a program, and writes
/// the result to `output`. Returns false after an error, and then writes nothing.
bool compile(const Input &input, const std::string &output, Workspace &workspace);

} // namespace gangway::driver
