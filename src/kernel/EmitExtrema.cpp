// Maxima and minima of reals. Where the serial loop would end with a NaN, so does the parallel one.
#include "kernel/Emitter.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {
namespace {

bool isRealExtremum(Fold fold, const Value *value) {
  return value->getType()->isFloatingPointTy() && (fold == Fold::Max || fold == Fold::Min);
}

} // namespace

/// A NaN becomes the identity, if `fold` is a maximum or minimum of reals.
Value *Emitter::withoutNaN(Fold fold, Value *value) {
  if (!isRealExtremum(fold, value))
    return value;
  return builder.CreateSelect(builder.CreateFCmpORD(value, value), value,
                              Reducer(fold, value).identity());
}

/// A step that takes a NaN must keep it, or the result would depend on the order. In SIMD any other
/// is one instruction only if neither operand is a NaN. Returns null if `original` is neither.
Value *Emitter::emitExtremum(const Instruction &original, const Copy &copy) {
  const Carried *carried = reorderable.lookup(&original);
  const Fold fold = keepingNaNs(carried ? carried->fold.value_or(Fold::Add) : Fold::Add);
  if (!isRealExtremum(fold, &original) || original.getType() != carried->phi->getType())
    return nullptr;
  auto [other, sum] = operandsOfExtremum(original);
  if (!is_contained(carried->members, sum))
    std::swap(sum, other);
  const Reducer reducer(fold, sum);
  if (takesNaN(original, carried->members))
    return reducer.combine(builder, copy[sum], copy[other]);
  if (!isInSimd(original) || isScalarVersion)
    return nullptr;
  // LLVM would move a `select` out to the sum, and then not see a reduction.
  Value *number = builder.CreateBinaryIntrinsic(fold == Fold::Max ? Intrinsic::maximumnum
                                                                  : Intrinsic::minimumnum,
                                                copy[other], reducer.identity());
  if (any_of(carried->operations, [&](auto *each) { return takesNaN(*each, carried->members); }))
    return reducer.combine(builder, copy[sum], number);
  FastMathFlags flags;
  flags.setNoNaNs();
  flags.setNoSignedZeros();
  return builder.CreateBinaryIntrinsic(fold == Fold::Max ? Intrinsic::maxnum : Intrinsic::minnum,
                                       copy[sum], number, flags);
}

} // namespace gangway
