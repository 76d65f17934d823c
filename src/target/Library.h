// The functions that device code may call although no module defines them. Each target supplies
// them: the operations of abi/gangway_simt.h, the real maths of the C library, and malloc, free,
// __assert_fail and a printf with packed arguments.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
} // namespace llvm

namespace gangway {

/// It takes what CUDA's vprintf takes, which is not the C library's va_list.
constexpr llvm::StringLiteral packedPrintName = "gw_packed_printf";

bool isProvided(llvm::StringRef name);
/// Whether `name` is a C maths function, for double or for float.
bool isMaths(llvm::StringRef name);
/// Whether `name` is an operation in which threads wait for each other or order their memory.
bool isSynchronising(llvm::StringRef name);

/// Rewrites calls of the C library in those terms: the device library's printf as the packed one,
/// exit as a trap, and maths as LLVM's intrinsics, with no errno.
void lowerLibraryCalls(llvm::Module &module);

} // namespace gangway
