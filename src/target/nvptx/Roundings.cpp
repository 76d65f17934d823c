// ptxas contracts a product with any addition that uses it, unless the product names its rounding.
#include "target/nvptx/Steps.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace gangway::nvptx {
namespace {

/// `value`, made so that it ends in no product that could be contracted.
Value *rounded(Value *value, DenseMap<Value *, Value *> &made) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || (!isa<PHINode, SelectInst, UnaryOperator, FreezeInst>(value) &&
                       instruction->getOpcode() != Instruction::FMul))
    return value;
  if (Value *known = made.lookup(value))
    return known;
  IRBuilder<> builder(instruction);
  if (instruction->getOpcode() == Instruction::FMul) {
    const bool flushes =
        instruction->getFunction()->getDenormalMode(APFloat::IEEEsingle()).outputsAreZero();
    const Intrinsic::ID ofFloats =
        flushes ? Intrinsic::nvvm_mul_rn_ftz_f : Intrinsic::nvvm_mul_rn_f;
    return made[value] = builder.CreateIntrinsic(
               value->getType()->isFloatTy() ? ofFloats : Intrinsic::nvvm_mul_rn_d,
               {instruction->getOperand(0), instruction->getOperand(1)});
  }
  Instruction *copy = builder.Insert(instruction->clone());
  made[value] = copy;
  for (Use &operand : copy->operands())
    if (operand->getType() == value->getType())
      operand.set(rounded(operand, made));
  return copy;
}

} // namespace

void keepRoundings(Module &module) {
  for (Function &function : module) {
    DenseMap<Value *, Value *> made;
    SmallVector<Instruction *> fences;
    for (Instruction &each : instructions(function))
      if (const auto *call = dyn_cast<IntrinsicInst>(&each);
          call && call->getIntrinsicID() == Intrinsic::arithmetic_fence &&
          (each.getType()->isFloatTy() || each.getType()->isDoubleTy()))
        fences.push_back(&each);
    for (Instruction *fence : fences)
      fence->setOperand(0, rounded(fence->getOperand(0), made));
  }
}

} // namespace gangway::nvptx
