// Makes the C library's output to the standard streams call gw_print, in the device library.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace gangway {

/// `module` is the device code of one file. Output to any other stream is left for the link to
/// refuse.
void lowerPrinting(llvm::Module &module);

} // namespace gangway
