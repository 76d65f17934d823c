// C++'s inline functions and templates that hold directives.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace gangway {

/// The linker keeps one copy of an inline function, which may be that of a file compiled without
/// OpenACC. So those that lead to a directive get symbols of their own, with the tables of methods
/// that name them, and each file runs what it was compiled to.
void separateInlineRegions(llvm::Module &module);

} // namespace gangway
