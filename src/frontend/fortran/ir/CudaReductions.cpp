// SUM, PRODUCT, MAXVAL and MINVAL of a device array in host code, as loops on the device.
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/ir/Items.h"
#include "frontend/fortran/ir/Types.h"

using namespace mlir;

namespace gangway::fortran {
namespace {

/// What the intrinsic gives for an array with no elements.
Value identityOf(fir::FirOpBuilder &builder, mlir::Location loc, Type type,
                 ReductionOperator operation) {
  const bool isMax = operation == ReductionOperator::Max;
  if (operation == ReductionOperator::Add || operation == ReductionOperator::Multiply)
    return builder.createConvert(
        loc, type, CallBuilder(builder, loc).int32(operation == ReductionOperator::Add ? 0 : 1));
  if (auto real = dyn_cast<FloatType>(type))
    return builder.createRealConstant(loc, type,
                                      APFloat::getLargest(real.getFloatSemantics(), isMax));
  const unsigned bits = type.getIntOrFloatBitWidth();
  return builder.createIntegerConstant(loc, type,
                                       isMax ? llvm::minIntN(bits) : llvm::maxIntN(bits));
}

template <typename RealOp, typename IntegerOp>
Value apply(fir::FirOpBuilder &builder, mlir::Location loc, Value left, Value right) {
  if (isa<FloatType>(left.getType()))
    return RealOp::create(builder, loc, left, right);
  return IntegerOp::create(builder, loc, left, right);
}

Value combine(fir::FirOpBuilder &builder, mlir::Location loc, ReductionOperator operation,
              Value left, Value right) {
  switch (operation) {
  case ReductionOperator::Add:
    return apply<arith::AddFOp, arith::AddIOp>(builder, loc, left, right);
  case ReductionOperator::Max:
    return apply<arith::MaxNumFOp, arith::MaxSIOp>(builder, loc, left, right);
  case ReductionOperator::Min:
    return apply<arith::MinNumFOp, arith::MinSIOp>(builder, loc, left, right);
  default: return apply<arith::MulFOp, arith::MulIOp>(builder, loc, left, right);
  }
}

void reduceOnDevice(Unit &unit, Operation *intrinsic, ReductionOperator operation) {
  const hlfir::Entity array(intrinsic->getOperand(0));
  const Type type = intrinsic->getResult(0).getType();
  const bool supported = (type.isSignlessInteger() || isa<FloatType>(type)) &&
                         llvm::is_contained({32U, 64U}, type.getIntOrFloatBitWidth());
  // With a DIM or a MASK, the array is copied to the host like any other operand.
  if (intrinsic->getNumOperands() != 1 || !supported || !array.isVariable() ||
      array.isAssumedRank() || enclosingExpression(intrinsic) != intrinsic)
    return;
  const Placement placement = placementOf(unit, array);
  if (!placement.onDevice())
    return;

  fir::FirOpBuilder builder = builderBefore(intrinsic);
  const mlir::Location loc = intrinsic->getLoc();
  const Value shape =
      isa<fir::BaseBoxType>(array.getType()) ? Value() : hlfir::genShape(loc, builder, array);
  auto data = hlfir::DeclareOp::create(builder, loc, array, placement.name, shape);
  data.setDataAttr(cuf::DataAttribute::Device);
  const Value storage = builder.createTemporary(loc, type);
  auto result =
      hlfir::DeclareOp::create(builder, loc, storage, intrinsic->getName().stripDialect());
  fir::StoreOp::create(builder, loc, identityOf(builder, loc, type, operation), result.getBase());

  Marker &region = unit.emit(builder, loc, Directive::Kind::Kernels);
  fir::FirOpBuilder before = region.builder();
  region.directive.async = region.add(queueOfStream(before, loc, {}));
  Marker &loop = unit.emit(builder, loc, Directive::Kind::Loop);
  region.directive.combined = loop.directive.combined = true;
  loop.directive.loop.order = LoopClauses::Order::Independent;
  loop.directive.loop.depth = array.getRank();
  Clause clause;
  clause.kind = Clause::Kind::Reduction;
  clause.reduction = operation;
  clause.text = result.getUniqName().str();
  addClause(unit, loop, clause, {result, result.getBase(), {}});

  const hlfir::Entity elements(data.getBase());
  const hlfir::LoopNest nest =
      hlfir::genLoopNest(loc, builder, hlfir::genExtentsVector(loc, builder, elements));
  builder.setInsertionPointToStart(nest.body);
  const Value element = hlfir::loadElementAt(loc, builder, elements, nest.oneBasedIndices);
  const Value sofar = fir::LoadOp::create(builder, loc, result.getBase());
  fir::StoreOp::create(builder, loc, combine(builder, loc, operation, sofar, element),
                       result.getBase());
  builder.setInsertionPoint(intrinsic);
  unit.emitEnd(builder, loc, loop);
  unit.emitEnd(builder, loc, region);
  intrinsic->getResult(0).replaceAllUsesWith(fir::LoadOp::create(builder, loc, result.getBase()));
  intrinsic->erase();
}

} // namespace

void lowerDeviceReductions(Unit &unit) {
  for (Operation *op : hostOperations(unit)) {
    if (isa<hlfir::SumOp>(op))
      reduceOnDevice(unit, op, ReductionOperator::Add);
    else if (isa<hlfir::ProductOp>(op))
      reduceOnDevice(unit, op, ReductionOperator::Multiply);
    else if (isa<hlfir::MaxvalOp>(op))
      reduceOnDevice(unit, op, ReductionOperator::Max);
    else if (isa<hlfir::MinvalOp>(op))
      reduceOnDevice(unit, op, ReductionOperator::Min);
  }
}

} // namespace gangway::fortran
