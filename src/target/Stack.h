// The stack of a device's thread, which holds only some kilobytes.
#pragma once

#include "target/Program.h"

#include <llvm/ADT/SetVector.h>

namespace gangway {

/// The functions that can call themselves.
llvm::SetVector<llvm::Function *> recursiveFunctions(llvm::Module &module);

/// Puts each array of variable size on the stack if it fits in GW_STACK_ROOM_SYMBOL, and otherwise
/// on the heap, until its scope ends. It follows `assignSlots`, and adds to the kernels' flags.
void spillAutomaticArrays(DeviceProgram &program);

} // namespace gangway
