// Turns device code into host code that runs in the emulator. See abi/gangway_emulator.h.
#pragma once

#include "target/DeviceLink.h"
#include "target/Image.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace gangway {

/// Rewrites `program.module` in place.
EmulatedCode compileForEmulator(DeviceProgram &program, llvm::TargetMachine &host,
                                const DeviceLinkOptions &options);

} // namespace gangway
