// x86-64, under Linux.
#include "machine/Architecture.h"
#include "support/ControlFlow.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <array>

#ifdef __x86_64__

using namespace llvm;

namespace gangway {
namespace {

constexpr StringLiteral baseline = "x86-64";

/// The vendor's names are accepted beside LLVM's.
StringRef cpuNamed(StringRef name) {
  const StringRef cpu = StringSwitch<StringRef>(name)
                            .Cases({"x64", "p7"}, baseline)
                            .Case("zen", "znver1")
                            .Case("zen2", "znver2")
                            .Case("zen3", "znver3")
                            .Case("zen4", "znver4")
                            .Case("zen5", "znver5")
                            .Case("icelake", "icelake-server")
                            .Case("bulldozer", "bdver1")
                            .Case("piledriver", "bdver2")
                            .Default(name);
  return X86::parseArchX86(cpu, /*Only64Bit=*/true) == X86::CK_None ? "" : cpu;
}

std::vector<StringRef> cpuNames() {
  SmallVector<StringRef> names;
  X86::fillValidCPUArchList(names, /*Only64Bit=*/true);
  return {names.begin(), names.end()};
}

bool hasFeature(StringRef feature) {
  SmallVector<StringRef> known;
  X86::getFeaturesForCPU("sapphirerapids", known);
  return is_contained(known, feature);
}

/// The mode of floats and doubles is in MXCSR, where an exception traps unless its mask is set.
void emitFloatingMode(IRBuilderBase &builder, const FloatingMode &mode) {
  constexpr unsigned flushToZero = 1U << 15, denormalsAreZero = 1U << 6;
  constexpr std::array<std::pair<FloatingException, unsigned>, 6> masks{{
      {InvalidOperation, 1U << 7},
      {DenormalOperand, 1U << 8},
      {DivisionByZero, 1U << 9},
      {Overflow, 1U << 10},
      {Underflow, 1U << 11},
      {Inexact, 1U << 12},
  }};
  const unsigned set =
      (mode.flushToZero ? flushToZero : 0) | (mode.denormalsAreZero ? denormalsAreZero : 0);
  unsigned cleared = 0;
  for (const auto &[exception, mask] : masks)
    if (mode.traps & exception)
      cleared |= mask;
  Value *word = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, word);
  Value *before = builder.CreateLoad(builder.getInt32Ty(), word);
  builder.CreateStore(builder.CreateAnd(builder.CreateOr(before, set), ~cleared), word);
  builder.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, word);
}

void withoutTraps(IRBuilderBase &builder, function_ref<void()> body) {
  constexpr unsigned masksOfMxcsr = 0x1f80;
  Value *usual = allocateOnEntry(builder, builder.getInt32Ty());
  Value *quiet = allocateOnEntry(builder, builder.getInt32Ty());
  builder.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, usual);
  builder.CreateStore(
      builder.CreateOr(builder.CreateLoad(builder.getInt32Ty(), usual), masksOfMxcsr), quiet);
  builder.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, quiet);
  body();
  builder.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, usual);
}

} // namespace

const Architecture &hostArchitecture() {
  static const Architecture x86{
      .triple = "x86_64-pc-linux-gnu",
      .baselineCpu = baseline,
      .cpuFlag = "-march=",
      .cpuNamed = cpuNamed,
      .cpuNames = cpuNames,
      .featureFlags = {"-mavx", "-msse", "-mssse3", "-mfma", "-mno-avx", "-mno-fma"},
      .hasFeature = hasFeature,
      .vectorMaths = VectorLibrary::LIBMVEC,
      // These two trap only on a NaN, so little is lost with their plain forms.
      .missingConstrained = {Intrinsic::experimental_constrained_maximum,
                             Intrinsic::experimental_constrained_minimum},
      .emitFloatingMode = emitFloatingMode,
      .withoutTraps = withoutTraps,
      .extendedReal = Type::getX86_FP80Ty,
      .cacheLineBytes = 64,
      .stackBytes = 32 << 10,
      .farSectionFlag = ELF::SHF_X86_64_LARGE,
      .farCommonSection = 0xff02, // SHN_X86_64_LCOMMON
  };
  return x86;
}

} // namespace gangway

#endif
