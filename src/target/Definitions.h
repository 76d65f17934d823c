// Which definition of a routine the host runs, so that kernels can run the same one.
//
// Each object lists its definitions in a section that is not loaded. For a weak one the linker
// fills in two addresses there: the symbol's, and the definition's own. They differ if it lost.
#pragma once

#include "support/Diagnostics.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <set>

namespace llvm {
class Module;
} // namespace llvm

namespace gangway {

/// Lists in `module` what it exports, and which of that its regions have inlined.
void recordDefinitions(llvm::Module &module, std::uint64_t unitId);

/// What a linked program or shared library defines.
class Definitions {
public:
  /// A file that cannot be read defines nothing.
  explicit Definitions(llvm::StringRef path);

  /// Whether the linker passed over the weak definition that a unit has of `symbol`.
  [[nodiscard]] bool isOverridden(std::uint64_t unitId, llvm::StringRef symbol) const {
    return overridden.contains({unitId, symbol.str()});
  }
  /// Whether it offers the function to other files, be it compiled with OpenACC or not.
  [[nodiscard]] bool exports(llvm::StringRef symbol) const { return exported.contains(symbol); }
  /// Whether its own calls of the function go to an earlier file's definition, if there is one.
  [[nodiscard]] bool yields(llvm::StringRef symbol) const { return exported.lookup(symbol); }
  /// Whether it has a `__wrap_` function for this one, to which `--wrap` leads the host's calls.
  [[nodiscard]] bool wraps(llvm::StringRef symbol) const { return wrapped.contains(symbol); }
  /// A hash of the function's code, or 0 if it was not compiled with OpenACC.
  [[nodiscard]] std::uint64_t hashOf(llvm::StringRef symbol) const { return hashes.lookup(symbol); }
  /// The functions of which its kernels have copies, with their hashes.
  [[nodiscard]] const llvm::StringMap<std::uint64_t> &copiedFunctions() const { return copied; }

private:
  void readRecords(llvm::StringRef section);

  std::set<std::pair<std::uint64_t, std::string>> overridden;
  llvm::StringMap<bool> exported;
  llvm::StringSet<> wrapped;
  llvm::StringMap<std::uint64_t> hashes, copied;
};

/// Lists in the module of a device link the functions that it gathered, with their hashes.
void recordCopies(llvm::Module &image, const llvm::StringMap<std::uint64_t> &functions);

/// A shared library's kernels are fixed when it is linked. Reports each routine of theirs that
/// `program`, or an earlier library, replaces by other code.
void checkReplacements(llvm::StringRef program, llvm::ArrayRef<std::string> libraries,
                       Diagnostics &diagnostics);

/// The name that the user knows a routine by.
std::string routineName(llvm::StringRef symbol);

} // namespace gangway
