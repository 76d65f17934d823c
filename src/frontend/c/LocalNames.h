// Gives the memory of each local variable the name by which reports will speak of it.
#pragma once

#include <clang/CodeGen/ModuleBuilder.h>

namespace gangway::c {

/// LLVM adds digits to a name that is taken, and Clang calls every array of variable size `vla`.
/// Afterwards the user's name comes first, and a dot parts it from whatever is added.
void nameLocals(clang::CodeGenerator &generator);

} // namespace gangway::c
