#include "target/link/HostArithmetic.h"

#include "machine/Intrinsics.h"
#include "target/Passes.h"
#include "target/Reach.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cmath>
#include <cstring>
#include <limits>

using namespace llvm;

namespace gangway {
namespace {

constexpr StringLiteral folding = "function(sccp,instsimplify,simplifycfg,adce)";
constexpr StringLiteral unrolling =
    "function(loop(loop-rotate),loop-unroll<O1;no-partial;no-peeling;no-runtime;no-upperbound>)";

/// LLVM leaves these alone. The compiler runs on the program's own kind of host, so its library
/// gives the same bits.
bool foldLogarithm(CallInst &call) {
  const auto *operand =
      call.arg_size() == 1 ? dyn_cast<ConstantFP>(call.getArgOperand(0)) : nullptr;
  if (!operand ||
      (call.getIntrinsicID() != Intrinsic::log && call.getCalledOperand()->getName() != "logl") ||
      APFloat::semanticsPrecision(operand->getValue().getSemantics()) !=
          std::numeric_limits<long double>::digits)
    return false;
  const APInt bits = operand->getValue().bitcastToAPInt();
  const unsigned bytes = bits.getBitWidth() / 8;
  long double value = 0;
  std::memcpy(&value, bits.getRawData(), bytes);
  value = std::log(value);
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), &value, bytes);
  replaceInstruction(call,
                     ConstantFP::get(call.getType(), APFloat(operand->getValue().getSemantics(),
                                                             APInt(bits.getBitWidth(), words))));
  return true;
}

/// Returns whether any loop has such a real.
bool askToUnroll(Function &function) {
  if (none_of(instructions(function), hasWideReal))
    return false;
  const LoopInfo loops((DominatorTree(function)));
  SmallPtrSet<Loop *, 4> asked;
  for (const Instruction &instruction : instructions(function))
    if (Loop *loop = loops.getLoopFor(instruction.getParent());
        loop && hasWideReal(instruction) && asked.insert(loop).second)
      addStringMetadataToLoop(loop, "llvm.loop.unroll.full");
  return !asked.empty();
}

} // namespace

bool isWideReal(const Type *type) {
  return (type->isFloatingPointTy() && type->getScalarSizeInBits() > 64) ||
         any_of(type->subtypes(), isWideReal);
}

bool hasWideReal(const Instruction &instruction) {
  return isWideReal(instruction.getType()) || any_of(instruction.operands(), [](const Value *each) {
           return isWideReal(each->getType());
         });
}

void foldWideReals(Module &module) {
  bool hasFolded = false;
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (auto *call = dyn_cast<CallInst>(&instruction); call && isWideReal(call->getType()))
        hasFolded |= foldLogarithm(*call);
  if (!hasFolded)
    return;
  // A short loop may step such a real from one constant to the next.
  runPipeline(module, folding, nullptr);
  if (count_if(module, askToUnroll) == 0)
    return;
  runPipeline(module, unrolling, nullptr);
  runPipeline(module, folding, nullptr);
}

void lowerHostIntrinsics(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && (call->isInlineAsm() || call->getIntrinsicID())) {
      IRBuilder<> builder(call);
      if (Value *plain = portableFormOf(builder, *call))
        replaceInstruction(*call, plain);
    } else if (isa<LoadInst, StoreInst>(instruction)) {
      // The "unaligned" forms take a pointer to reals. A card would move them a byte at a time.
      const Type *type = getLoadStoreType(&instruction);
      if (type->isVectorTy() && type->isFPOrFPVectorTy() && !isWideReal(type))
        setLoadStoreAlignment(&instruction, std::max(getLoadStoreAlignment(&instruction),
                                                     Align(type->getScalarSizeInBits() / 8)));
    }
  }
}

} // namespace gangway
