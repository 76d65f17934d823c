// Labels a kernel's loads and stores with the user's names, which the emulator's faults give.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// `copy` was made from `original`, an instruction of the region. See
/// target/emulator/AccessNames.h.
void labelAccess(const Facts &facts, const llvm::Instruction &original, llvm::Instruction &copy);

} // namespace gangway
