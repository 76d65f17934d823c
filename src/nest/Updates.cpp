#include "nest/Updates.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {
namespace {

using Test = function_ref<bool(Value *)>;

std::optional<Update> eitherWay(AtomicRMWInst::BinOp operation, Value *left, Value *right,
                                Test isX) {
  if (isX(left))
    return Update{operation, right};
  const bool commutes = operation != AtomicRMWInst::Sub && operation != AtomicRMWInst::FSub;
  return commutes && isX(right) ? std::optional(Update{operation, left}) : std::nullopt;
}

std::optional<Update> matchArithmetic(Value *result, Test isX) {
  auto *binary = dyn_cast<BinaryOperator>(result);
  const auto as = [&](AtomicRMWInst::BinOp operation) {
    return eitherWay(operation, binary->getOperand(0), binary->getOperand(1), isX);
  };
  switch (binary ? binary->getOpcode() : Instruction::BinaryOpsEnd) {
  case Instruction::Add: return as(AtomicRMWInst::Add);
  case Instruction::Sub: return as(AtomicRMWInst::Sub);
  case Instruction::And: return as(AtomicRMWInst::And);
  case Instruction::Or: return as(AtomicRMWInst::Or);
  case Instruction::Xor: return as(AtomicRMWInst::Xor);
  case Instruction::FAdd: return as(AtomicRMWInst::FAdd);
  case Instruction::FSub: return as(AtomicRMWInst::FSub);
  default: return std::nullopt;
  }
}

std::optional<Update> matchExtremum(Value *result, Test isX) {
  Value *a = nullptr;
  Value *b = nullptr;
  if (match(result, m_SMax(m_Value(a), m_Value(b))))
    return eitherWay(AtomicRMWInst::Max, a, b, isX);
  if (match(result, m_SMin(m_Value(a), m_Value(b))))
    return eitherWay(AtomicRMWInst::Min, a, b, isX);
  if (match(result, m_UMax(m_Value(a), m_Value(b))))
    return eitherWay(AtomicRMWInst::UMax, a, b, isX);
  if (match(result, m_UMin(m_Value(a), m_Value(b))))
    return eitherWay(AtomicRMWInst::UMin, a, b, isX);
  // Fortran's `max` and `min` are selections, and leave the result for a NaN to the compiler.
  if (match(result, m_CombineOr(m_Intrinsic<Intrinsic::maxnum>(m_Value(a), m_Value(b)),
                                m_OrdFMax(m_Value(a), m_Value(b)))))
    return eitherWay(AtomicRMWInst::FMax, a, b, isX);
  if (match(result, m_CombineOr(m_Intrinsic<Intrinsic::minnum>(m_Value(a), m_Value(b)),
                                m_OrdFMin(m_Value(a), m_Value(b)))))
    return eitherWay(AtomicRMWInst::FMin, a, b, isX);
  return std::nullopt;
}

/// Whether `value` loses nothing as a `narrow`.
bool fitsIn(Value *value, Type *narrow) {
  if (const auto *constant = dyn_cast<ConstantFP>(value))
    return ConstantFP::isValueValidForType(narrow, constant->getValueAPF());
  return isa<FPExtInst>(value) && cast<FPExtInst>(value)->getSrcTy() == narrow;
}

} // namespace

std::optional<Update> matchUpdate(Value *result, LoadInst *old) {
  const auto isOld = [&](Value *value) { return value == old; };
  Value *wide = nullptr;
  if (match(result, m_Trunc(m_Value(wide))))
    return matchArithmetic(wide, [&](Value *v) { return match(v, m_ZExtOrSExt(m_Specific(old))); });
  if (match(result, m_FPTrunc(m_Value(wide)))) {
    // The sum of two floats is the same whether or not it is first rounded to a double.
    const auto update =
        matchArithmetic(wide, [&](Value *v) { return match(v, m_FPExt(m_Specific(old))); });
    return update && old->getType()->isFloatTy() && fitsIn(update->operand, old->getType())
               ? update
               : std::nullopt;
  }
  if (Value *a = nullptr, *b = nullptr;
      match(result, m_Intrinsic<Intrinsic::fmuladd>(m_Value(a), m_Value(b), m_Specific(old))))
    return Update{AtomicRMWInst::FAdd, a, b};
  const std::optional<Update> update = matchArithmetic(result, isOld);
  return update ? update : matchExtremum(result, isOld);
}

AtomicRMWInst *emitAtomicUpdate(IRBuilderBase &builder, const Update &update, StoreInst &store) {
  Type *type = store.getValueOperand()->getType();
  Value *operand =
      update.factor ? builder.CreateFMul(update.operand, update.factor) : update.operand;
  if (operand->getType() != type)
    operand = type->isIntegerTy() ? builder.CreateTrunc(operand, type)
                                  : builder.CreateFPTrunc(operand, type);
  AtomicRMWInst::BinOp operation = update.operation;
  if (operation == AtomicRMWInst::FSub) { // GPUs have only the addition.
    operation = AtomicRMWInst::FAdd;
    operand = builder.CreateFNeg(operand);
  }
  const Align alignment(PowerOf2Ceil(store.getDataLayout().getTypeStoreSize(type)));
  AtomicRMWInst *atomic = builder.CreateAtomicRMW(operation, store.getPointerOperand(), operand,
                                                  alignment, AtomicOrdering::Monotonic);
  atomic->setAAMetadata(store.getAAMetadata());
  return atomic;
}

} // namespace gangway
