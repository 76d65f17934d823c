// The stage that moves a module's device code into its device section.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>

namespace llvm {
class Module;
} // namespace llvm

namespace gangway {

/// Stores the kernels, and every function that another file's kernels could call, if `targets` has
/// the GPU or the emulator. Then it takes the bodies of device-only functions out of `module`.
/// `marked` is stored beside them, as DeviceUnit::marked.
void embedDeviceCode(llvm::Module &module, unsigned targets, std::uint64_t unitId,
                     llvm::StringRef marked);

} // namespace gangway
