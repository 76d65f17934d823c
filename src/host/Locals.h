// Makes the device's copy of a local variable end with the variable.
//
// A copy that `enter data` left behind would be taken for that of the next variable at the same
// address. So a function that may enter data, itself or through the functions of its file, tells
// the runtime of the end of each variable whose address it has given away. In Fortran it does the
// same for all that it deallocates. Device code has been set aside by now, and is not changed.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace gangway {

void forgetLocals(llvm::Module &module);

} // namespace gangway
