// -Mbounds: checks that a region stays within the sections on the device, and what all checks
// become in the end. See markers/Check.h.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Adds a check before each load and store of the data of a capture. The captures are bound, and
/// the region is not yet raised.
void checkSections(Region &region);

/// Adds such a check before each of `accesses`, which start from the Input operation `data`.
void checkAccesses(Region &region, llvm::CallInst &data,
                   llvm::ArrayRef<llvm::Instruction *> accesses);

/// Whether `instruction` touches one element, and so can be checked.
bool isSingleAccess(const llvm::Instruction &instruction);

/// Replaces each check by a branch to gw_check_failed.
void expandChecks(llvm::Module &module);

} // namespace gangway
