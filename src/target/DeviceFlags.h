// The flags that shape a file's device code. They are given when the file is compiled and used at
// the link, so they travel on its functions, and on each of its arithmetic instructions.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <vector>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace gangway {

constexpr llvm::StringLiteral deviceFlagsKey = "gangway-flags";
/// The attribute of a kernel whose launches may well be too small to fill a card.
constexpr llvm::StringLiteral mayBeSmallKey = "gangway-may-be-small";

struct DeviceFlags {
  bool contract = true; ///< Multiplications may be fused with additions.
  bool fastMath = false;
  bool flushToZero = false;
  bool lineInfo = false;
  bool check = false;        ///< The emulator looks for races and for reads of unwritten memory.
  bool compare = false;      ///< The constructs are compared with the host.
  unsigned maxRegisters = 0; ///< 0 for no limit.
  std::vector<unsigned> capabilities{}; ///< 90 for cc90.

  [[nodiscard]] bool flushes() const { return flushToZero || fastMath; }
};

/// Notes the flags in a front end's module, before the middle end adds kernels to it.
void noteDeviceFlags(llvm::Module &module, const DeviceFlags &flags);
DeviceFlags deviceFlagsOf(const llvm::Module &module);
/// Applies the flags that were noted to each function of `stored`, a file's device code.
void applyDeviceFlags(llvm::Module &stored);

/// Nothing for a function of the device library, which serves files with any flags.
std::optional<DeviceFlags> deviceFlagsOf(const llvm::Function &function);
/// The arithmetic that every function of `module` allows.
DeviceFlags commonArithmeticOf(const llvm::Module &module);

void allowContraction(llvm::Function &function, bool isAllowed);

/// The attribute of a kernel whose loads are issued in batches, at whatever cost in registers.
inline constexpr llvm::StringLiteral batchesLoadsKey = "gangway-batches-loads";

} // namespace gangway
