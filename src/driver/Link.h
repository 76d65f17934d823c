// The link: once to gather the device code, then the device link, then once more for the result.
#pragma once

#include "driver/Workspace.h"

namespace gangway::driver {

/// `inputs` are objects, libraries and linker flags, in the user's order. Returns false after an
/// error, and then writes no program.
bool link(const Arguments &inputs, Workspace &workspace);

/// For -Minfo, -gpu=keep and -gpu=ptxinfo with -c: compiles the kernels of one object only to show
/// them.
void showKernels(const std::string &object, Workspace &workspace);

} // namespace gangway::driver
