// What another thread, or the world outside, could learn from an instruction of the host.
#pragma once

#include <cstdint>

namespace llvm {
class Instruction;
class TargetLibraryInfo;
} // namespace llvm

namespace gangway {

enum class Visibility : std::uint8_t {
  None,
  CallsBack, ///< None, but it may call the program's own procedures, as a finalisation does.
  Seen,      ///< An atomic or volatile access, input or output, assembly, or the like.
  Unknown,   ///< Whatever its callee does.
};

Visibility visibilityOf(const llvm::Instruction &instruction,
                        const llvm::TargetLibraryInfo &library);

} // namespace gangway
