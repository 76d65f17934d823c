#include "host/Visibility.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {
namespace {

/// How the names start, in Flang's runtime, of the routines that only work on the host's data.
constexpr std::array<StringRef, 62> fortranData{
    "Adjust",     "All",           "Any",      "Assign",      "Bessel",  "Character",  "ClassIs",
    "Copy",       "Count",         "Cpp",      "Cshift",      "Destroy", "DotProduct", "Eoshift",
    "Exponent",   "ExtendsTypeOf", "FPow",     "Finalize",    "Findloc", "Fraction",   "IAll",
    "IAny",       "Index",         "Init",     "Is",          "Lbound",  "LenTrim",    "Matmul",
    "Max",        "Min",           "Mod",      "MoveAlloc",   "Nearest", "Norm2",      "Pack",
    "Parity",     "Pointer",       "Product",  "Push",        "Random",  "Repeat",     "Reshape",
    "SameTypeAs", "Scale",         "Scan",     "ShallowCopy", "Shape",   "Size",       "Spacing",
    "Spread",     "Sum",           "Transfer", "Transpose",   "Trim",    "Ubound",     "Unpack",
    "UPow",       "Verify",        "cpow",     "zpow",        "Ceiling", "Floor"};

constexpr std::array<StringRef, 4> endsOfVariables{
    "gw_forget", "gw_forget_allocation", "gw_watch_deallocations", "gw_forget_deallocations"};

bool isQuiet(const IntrinsicInst &call) {
  return call.willReturn() &&
         (call.onlyReadsMemory() || call.onlyAccessesArgMemory() || call.isAssumeLikeIntrinsic() ||
          isa<ConstrainedFPIntrinsic>(call) ||
          is_contained({Intrinsic::stacksave, Intrinsic::stackrestore, Intrinsic::masked_scatter,
                        Intrinsic::prefetch, Intrinsic::vastart, Intrinsic::vacopy,
                        Intrinsic::vaend},
                       call.getIntrinsicID()));
}

bool startsWithAny(StringRef name, ArrayRef<StringRef> starts) {
  return any_of(starts, [&](StringRef start) { return name.starts_with(start); });
}

/// It goes by names, since a build with no optimiser gives these functions no attributes.
Visibility visibilityInLibrary(const Function &callee) {
  const StringRef name = callee.getName();
  const auto isReal = [](const Argument &each) { return each.getType()->isFloatingPointTy(); };
  if (any_of(callee.args(), isReal) || startsWithAny(name, {"mem", "str", "bcmp"}))
    return Visibility::None;
  // A program may have its own allocator.
  return startsWithAny(name, {"malloc", "calloc", "realloc", "aligned_alloc", "free", "_Zn", "_Zd"})
             ? Visibility::CallsBack
             : Visibility::Unknown;
}

} // namespace

Visibility visibilityOf(const Instruction &instruction, const TargetLibraryInfo &library) {
  if (instruction.isVolatile() || instruction.isAtomic() || isa<ResumeInst>(instruction))
    return Visibility::Seen;
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return Visibility::None;
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(call))
    return isQuiet(*intrinsic) ? Visibility::None : Visibility::Seen;
  if (call->isInlineAsm())
    return Visibility::Seen;
  const Function *callee = call->getCalledFunction();
  if (!callee || !callee->isDeclaration())
    return Visibility::Unknown;
  StringRef name = callee->getName();
  if (call->doesNotAccessMemory() || is_contained(endsOfVariables, name) || name == "gw_await" ||
      name.starts_with("_ZGV"))
    return Visibility::None;
  if (name.consume_front("_FortranA"))
    return startsWithAny(name, fortranData) ? Visibility::CallsBack : Visibility::Seen;
  LibFunc which{};
  return library.getLibFunc(*callee, which) ? visibilityInLibrary(*callee) : Visibility::Unknown;
}

} // namespace gangway
