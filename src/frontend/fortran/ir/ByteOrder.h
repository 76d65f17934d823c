// -Mbyteswapio and -fconvert= for the files that a source opens.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
} // namespace llvm

namespace gangway::fortran {

/// Gives each OPEN statement `CONVERT=order`, which the statement's own then overrides. Flang heeds
/// the flag only in the main program's file.
void openWithByteOrder(llvm::Module &module, llvm::StringRef order);

} // namespace gangway::fortran
