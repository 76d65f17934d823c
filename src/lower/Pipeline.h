// The middle end: from a front end's module to one that LLVM can optimise and compile.
#pragma once

#include "support/Diagnostics.h"
#include "support/Listing.h"

#include <cstdint>
#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace gangway {

struct LowerOptions {
  unsigned targets = 0;      ///< gw_target bits.
  std::uint64_t unitId = 0;  ///< Differs between any two objects of a program.
  bool legacy = false;       ///< Take the vendor's reading where it differs from the standard's.
  bool safePointers = false; ///< -Msafeptr: pointers never alias.
  bool findsLoops = true;    ///< -acc=autopar.
  bool checksBounds = false; ///< -Mbounds.
  bool checksCopies = false; ///< -gpu=check.
  bool compares = false;     ///< -gpu=autocompare.
  Listing *info = nullptr;   ///< Where -Minfo goes, if it was asked for.
  std::string printAfter;    ///< A stage after which to print the module, or `all`.
};

/// Replaces every marker in `module` by runtime calls and kernels. Afterwards the module holds
/// unoptimised host code, and its device code in a section. Returns false after an error.
bool lowerModule(llvm::Module &module, const LowerOptions &options, Diagnostics &diagnostics);

} // namespace gangway
