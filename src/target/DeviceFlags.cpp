#include "target/DeviceFlags.h"

#include "target/Reach.h"
#include "target/Records.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <array>

using namespace llvm;

namespace gangway {
namespace {

constexpr std::array<std::pair<StringRef, bool DeviceFlags::*>, 6> switches{{
    {"fma", &DeviceFlags::contract},
    {"fastmath", &DeviceFlags::fastMath},
    {"flushz", &DeviceFlags::flushToZero},
    {"lineinfo", &DeviceFlags::lineInfo},
    {"check", &DeviceFlags::check},
    {"autocompare", &DeviceFlags::compare},
}};

/// Spelt as after `-gpu=`.
std::string encode(const DeviceFlags &flags) {
  std::string text = "maxregcount:" + utostr(flags.maxRegisters);
  for (const auto &[name, member] : switches)
    if (flags.*member)
      text += "," + name.str();
  for (const unsigned capability : flags.capabilities)
    text += ",cc" + utostr(capability);
  return text;
}

DeviceFlags decode(StringRef text) {
  DeviceFlags flags;
  for (const auto &[name, member] : switches)
    flags.*member = is_contained(split(text, ','), name);
  for (StringRef word : split(text, ','))
    if (word.consume_front("maxregcount:"))
      to_integer(word, flags.maxRegisters);
    else if (word.consume_front("cc"))
      to_integer(word, flags.capabilities.emplace_back());
  return flags;
}

void allowApproximation(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (isa<FPMathOperator>(instruction)) {
      instruction.setHasApproxFunc(true);
      instruction.setHasAllowReciprocal(true);
      instruction.setHasNoSignedZeros(true);
    }
}

} // namespace

void noteDeviceFlags(Module &module, const DeviceFlags &flags) {
  module.addModuleFlag(Module::Warning, deviceFlagsKey,
                       MDString::get(module.getContext(), encode(flags)));
}

/// In `a * b + c * d` LLVM contracts the product that has fewer uses, so the bits would depend on
/// the code around it, such as that of a fused loop.
static void contractFirstProducts(Function &function) {
  for (Instruction &sum : make_early_inc_range(instructions(function))) {
    using namespace PatternMatch;
    Value *left = nullptr;
    Value *right = nullptr;
    const auto first = m_FMul(m_Value(left), m_Value(right));
    const auto second = m_FMul(m_Value(), m_Value());
    const bool adds = match(&sum, m_FAdd(first, second));
    if ((!adds && !match(&sum, m_FSub(first, second))) ||
        !(sum.getType()->isFloatTy() || sum.getType()->isDoubleTy()))
      continue;
    IRBuilder<> builder(&sum);
    builder.setFastMathFlags(sum.getFastMathFlags());
    Value *other = adds ? sum.getOperand(1) : builder.CreateFNeg(sum.getOperand(1));
    sum.replaceAllUsesWith(
        builder.CreateIntrinsic(Intrinsic::fmuladd, sum.getType(), {left, right, other}));
    sum.eraseFromParent();
  }
}

DeviceFlags deviceFlagsOf(const Module &module) {
  const auto *noted = cast_or_null<MDString>(module.getModuleFlag(deviceFlagsKey));
  return noted ? decode(noted->getString()) : DeviceFlags();
}

/// Finds the numbers whose squares `value` is the sum of, if nothing else needs a part of it.
static bool findSquares(Value *value, SmallVectorImpl<Value *> &roots) {
  using namespace PatternMatch;
  Value *root = nullptr;
  Value *left = nullptr;
  Value *right = nullptr;
  if (!value->hasOneUse())
    return false;
  if (match(value, m_FAdd(m_Value(left), m_Value(right))))
    return findSquares(left, roots) && findSquares(right, roots);
  if (!match(value, m_FMul(m_Value(root), m_Deferred(root))) &&
      !match(value,
             m_Intrinsic<Intrinsic::fmuladd>(m_Value(root), m_Deferred(root), m_Value(left))))
    return false;
  roots.push_back(root);
  return !left || findSquares(left, roots);
}

/// A softened distance, `x*x + y*y + z*z + e`, takes one instruction less if it starts from `e`.
static void startFromLastTerms(Function &function) {
  for (Instruction &sum : make_early_inc_range(instructions(function))) {
    SmallVector<Value *> roots;
    if (sum.getOpcode() != Instruction::FAdd || !findSquares(sum.getOperand(0), roots))
      continue;
    IRBuilder<> builder(&sum);
    builder.setFastMathFlags(sum.getFastMathFlags());
    Value *total = sum.getOperand(1);
    for (Value *root : roots)
      total = builder.CreateIntrinsic(Intrinsic::fmuladd, sum.getType(), {root, root, total});
    sum.replaceAllUsesWith(total);
    RecursivelyDeleteTriviallyDeadInstructions(&sum);
  }
}

void applyDeviceFlags(Module &stored) {
  const DeviceFlags flags = deviceFlagsOf(stored);
  const std::string text = encode(flags);
  for (Function &function : stored) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr(deviceFlagsKey, text);
    allowContraction(function, flags.contract);
    if (flags.contract && flags.fastMath)
      startFromLastTerms(function);
    if (flags.contract)
      contractFirstProducts(function);
    if (flags.fastMath)
      allowApproximation(function);
    // The link would keep one copy of an inline function, with the arithmetic of one file.
    if (function.hasLinkOnceODRLinkage() && (!flags.contract || flags.flushes()))
      function.setLinkage(GlobalValue::InternalLinkage);
  }
  // The tensor cores fuse each multiplication with its addition.
  if (!flags.contract)
    for (CallInst *call : callsTo(stored, "gw_simt_can_multiply"))
      replaceInstruction(*call, int64Constant(stored, 0));
}

std::optional<DeviceFlags> deviceFlagsOf(const Function &function) {
  if (!function.hasFnAttribute(deviceFlagsKey))
    return std::nullopt;
  return decode(function.getFnAttribute(deviceFlagsKey).getValueAsString());
}

DeviceFlags commonArithmeticOf(const Module &module) {
  DeviceFlags common{.fastMath = true, .flushToZero = true};
  for (const Function &function : module) {
    if (const std::optional<DeviceFlags> flags = deviceFlagsOf(function)) {
      common.contract &= flags->contract;
      common.fastMath &= flags->fastMath;
      common.flushToZero &= flags->flushes();
    }
    // A routine that was inlined has left its flags on its instructions alone.
    for (const Instruction &instruction : instructions(function))
      if (is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul},
                       instruction.getOpcode()))
        common.contract &= instruction.hasAllowContract();
  }
  return common;
}

void allowContraction(Function &function, bool isAllowed) {
  for (Instruction &instruction : instructions(function))
    if (isa<FPMathOperator>(instruction))
      instruction.setHasAllowContract(isAllowed);
}

} // namespace gangway
