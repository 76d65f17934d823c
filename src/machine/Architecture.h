// The description of the host's architecture. The compiler names an architecture nowhere else, so
// another kind of host is one more of these, beside runtime/base/Host.h for the runtime.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <vector>

namespace gangway {

/// The floating-point exceptions, as bits.
enum FloatingException : std::uint8_t {
  InvalidOperation = 1 << 0,
  DenormalOperand = 1 << 1,
  DivisionByZero = 1 << 2,
  Overflow = 1 << 3,
  Underflow = 1 << 4,
  Inexact = 1 << 5,
};

/// How a program's arithmetic on the host differs from IEEE's default.
struct FloatingMode {
  bool flushToZero = false;
  bool denormalsAreZero = false;
  unsigned traps = 0; ///< The FloatingException bits that end the program.

  bool operator==(const FloatingMode &) const = default;
};

struct Architecture {
  llvm::StringRef triple;
  /// LLVM's name for the processor whose code runs on all the others.
  llvm::StringRef baselineCpu;
  /// The flag of Clang's driver that takes such a name.
  llvm::StringRef cpuFlag;
  /// LLVM's name for the processor that `-tp` calls `name`. Empty if there is none.
  llvm::StringRef (*cpuNamed)(llvm::StringRef name);
  /// LLVM's names for all its processors.
  std::vector<llvm::StringRef> (*cpuNames)();

  /// How the flags start that add or remove one feature, as `-mFEATURE` or `-mno-FEATURE`.
  std::vector<llvm::StringRef> featureFlags;
  bool (*hasFeature)(llvm::StringRef feature);

  /// The C library's vector versions of its maths.
  llvm::VectorLibrary vectorMaths;
  /// The constrained intrinsics for which LLVM has no code here.
  std::vector<llvm::Intrinsic::ID> missingConstrained;
  /// Emits code that adds `mode` to that of the running thread.
  void (*emitFloatingMode)(llvm::IRBuilderBase &builder, const FloatingMode &mode);
  /// Emits `body` so that its arithmetic neither raises a floating-point trap nor leaves a flag.
  void (*withoutTraps)(llvm::IRBuilderBase &builder, llvm::function_ref<void()> body);
  /// C's `long double`.
  llvm::Type *(*extendedReal)(llvm::LLVMContext &context);

  std::int64_t cacheLineBytes;
  std::uint64_t stackBytes; ///< The largest variable that a gang keeps on its stack.
  /// The ELF flag of the sections that -mcmodel=medium puts beyond the first 2 GB.
  std::uint64_t farSectionFlag;
  /// The ELF section index that marks a common block to be put there.
  std::uint16_t farCommonSection;
};

/// The architecture that Gangway runs on, and compiles for. Each has a file that defines this.
const Architecture &hostArchitecture();

} // namespace gangway
