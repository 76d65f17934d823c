// Keeps zeros off the slow path of exact division.
//
// ptxas makes a division a few instructions that serve ordinary numbers, and a call of a routine
// for all others, which takes three times as long. A numerator of zero is one of those, and a
// simulation has them wherever a field is level or at rest. So the division gets an ordinary number
// in place of a zero, and its result is put right afterwards. No bits change.
#include "target/nvptx/Steps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownFPClass.h>

#include <cmath>

using namespace llvm;

namespace gangway::nvptx {
namespace {

bool isExactDivision(const Instruction &instruction) {
  return instruction.getOpcode() == Instruction::FDiv &&
         (instruction.getType()->isDoubleTy() ||
          (instruction.getType()->isFloatTy() && !instruction.hasApproxFunc()));
}

/// It works on the words of the numerator, since most cards have few units for doubles.
void bypassZero(Instruction &division) {
  IRBuilder<> builder(&division);
  Type *type = division.getType();
  const bool isDouble = type->isDoubleTy();
  const unsigned top = isDouble ? 1 : 0;
  const auto wordsOf = [&](Value *real) {
    return builder.CreateBitCast(real, FixedVectorType::get(builder.getInt32Ty(), top + 1));
  };
  Value *numerator = division.getOperand(0);
  Value *words = wordsOf(numerator);
  Value *high = builder.CreateExtractElement(words, top);
  Value *bits = builder.CreateAnd(high, INT32_MAX);
  if (isDouble)
    bits = builder.CreateOr(bits, builder.CreateExtractElement(words, std::uint64_t{0}));
  Value *isZero = builder.CreateIsNull(bits);
  // Divided by the least denormal number, this is still finite.
  Value *standIn = wordsOf(ConstantFP::get(type, std::ldexp(1.0, -type->getFPMantissaWidth())));
  high = builder.CreateSelect(isZero, builder.CreateExtractElement(standIn, top), high);
  division.setOperand(0,
                      builder.CreateBitCast(builder.CreateInsertElement(words, high, top), type));

  // The product has the sign that the quotient should, and is NaN where that should be.
  builder.SetInsertPoint(division.getNextNode());
  const SmallVector<Use *> uses(make_pointer_range(division.uses()));
  Value *result = builder.CreateSelect(isZero, builder.CreateFMul(numerator, &division), &division);
  for (Use *use : uses)
    use->set(result);
}

} // namespace

void bypassZeros(Module &module) {
  for (Function &function : module)
    for (Instruction &each : make_early_inc_range(instructions(function)))
      if (isExactDivision(each) &&
          !computeKnownFPClass(each.getOperand(0), module.getDataLayout(), fcZero)
               .isKnownNeverZero())
        bypassZero(each);
}

} // namespace gangway::nvptx
