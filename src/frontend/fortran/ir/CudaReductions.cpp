// SUM, PRODUCT, MAXVAL, MINVAL, MAXLOC and MINLOC of a device array in host code, as loops on the
// device.
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/ir/Items.h"
#include "frontend/fortran/ir/Types.h"

#include <flang/Optimizer/Builder/Complex.h>
#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

/// What the intrinsic gives for an array with no elements.
Value identityOf(fir::FirOpBuilder &builder, mlir::Location loc, Type type,
                 ReductionOperator operation) {
  const bool isMax = operation == ReductionOperator::Max;
  if (auto complex = dyn_cast<ComplexType>(type))
    return fir::factory::Complex(builder, loc)
        .createComplex(type, identityOf(builder, loc, complex.getElementType(), operation),
                       builder.createRealZeroConstant(loc, complex.getElementType()));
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
  if (isa<ComplexType>(left.getType()) && operation == ReductionOperator::Add)
    return fir::AddcOp::create(builder, loc, left, right);
  if (isa<ComplexType>(left.getType()))
    return fir::MulcOp::create(builder, loc, left, right);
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

/// A call of one of the intrinsics, whose array is on the device.
class Reduction {
public:
  Reduction(Unit &unit, Operation *intrinsic, Value stream)
      : unit(unit), intrinsic(intrinsic), builder(builderBefore(intrinsic)),
        loc(intrinsic->getLoc()), stream(stream) {
    const hlfir::Entity given(intrinsic->getOperand(0));
    const Value shape =
        isa<fir::BaseBoxType>(given.getType()) ? Value() : hlfir::genShape(loc, builder, given);
    array = hlfir::DeclareOp::create(builder, loc, given, placementOf(unit, given).name, shape);
    array.setDataAttr(cuf::DataAttribute::Device);
  }

  Value value(ReductionOperator operation) {
    const hlfir::Entity elements(array.getBase());
    const Type type = elements.getFortranElementType();
    const Value identity = identityOf(builder, loc, type, operation);
    const bool isMax = operation == ReductionOperator::Max;
    if (!isa<FloatType>(type) || (!isMax && operation != ReductionOperator::Min))
      return reduce(operation, identity, [&](ValueRange indices, ArrayRef<Value>) {
        return hlfir::loadElementAt(loc, builder, elements, indices);
      });
    // The first finite number replaces the NaN, so that is left only if all elements are NaNs.
    const Value nan = builder.createRealConstant(
        loc, type, APFloat::getQNaN(cast<FloatType>(type).getFloatSemantics()));
    const Value start = select(isEmpty(), identity, nan);
    return reduce(operation, start, [&](ValueRange indices, ArrayRef<Value>) {
      const Value element = hlfir::loadElementAt(loc, builder, elements, indices);
      const Value last = identityOf(builder, loc, type, operation);
      const auto beyond = isMax ? arith::CmpFPredicate::OLT : arith::CmpFPredicate::OGT;
      return select(arith::CmpFOp::create(builder, loc, beyond, element, last), last, element);
    });
  }

  /// The least position, in array element order, of an element that equals the extreme.
  Value location(ReductionOperator operation) {
    const hlfir::Entity elements(array.getBase());
    const Type wide = builder.getI64Type();
    const Value found = value(operation);
    const Value extreme = variable(found, "extreme").getBase();
    const Value none = identityOf(builder, loc, wide, ReductionOperator::Min);
    const Value least =
        reduce(ReductionOperator::Min, none, [&](ValueRange indices, ArrayRef<Value> extents) {
          Value position = number(0);
          for (std::size_t i = extents.size(); i-- > 0;)
            position = add(arith::MulIOp::create(builder, loc, position, widen(extents[i])),
                           add(widen(indices[i]), number(-1)));
          const Value matches = equal(hlfir::loadElementAt(loc, builder, elements, indices),
                                      fir::LoadOp::create(builder, loc, extreme));
          return select(matches, position, identityOf(builder, loc, wide, ReductionOperator::Min));
        });
    // No element matches if all are NaN.
    return subscriptsOf(select(equal(least, none), number(0), least));
  }

private:
  Value number(std::int64_t value) {
    return builder.createIntegerConstant(loc, builder.getI64Type(), value);
  }
  Value widen(Value value) { return builder.createConvert(loc, builder.getI64Type(), value); }
  Value add(Value left, Value right) { return arith::AddIOp::create(builder, loc, left, right); }
  Value select(Value condition, Value yes, Value no) {
    return arith::SelectOp::create(builder, loc, condition, yes, no);
  }
  Value equal(Value left, Value right) {
    if (isa<FloatType>(left.getType()))
      return arith::CmpFOp::create(builder, loc, arith::CmpFPredicate::OEQ, left, right);
    return arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, left, right);
  }

  Value isEmpty() {
    Value empty = builder.createBool(loc, false);
    for (const Value extent : hlfir::genExtentsVector(loc, builder, hlfir::Entity(array.getBase())))
      empty = arith::OrIOp::create(builder, loc, empty, equal(widen(extent), number(0)));
    return empty;
  }

  hlfir::DeclareOp variable(Value initial, StringRef name) {
    const Value storage = builder.createTemporary(loc, initial.getType());
    auto declaration = hlfir::DeclareOp::create(builder, loc, storage, name);
    fir::StoreOp::create(builder, loc, initial, declaration.getBase());
    return declaration;
  }

  /// A compute construct that combines the `term` of each element's indices and the extents.
  Value reduce(ReductionOperator operation, Value start,
               llvm::function_ref<Value(ValueRange, ArrayRef<Value>)> term) {
    hlfir::DeclareOp result = variable(start, intrinsic->getName().stripDialect());
    const hlfir::Entity elements(array.getBase());
    Marker &region = unit.emit(builder, loc, Directive::Kind::Kernels);
    fir::FirOpBuilder before = region.builder();
    region.directive.async = region.add(queueOfStream(before, loc, stream));
    Marker &loop = unit.emit(builder, loc, Directive::Kind::Loop);
    region.directive.combined = loop.directive.combined = true;
    loop.directive.loop.order = LoopClauses::Order::Independent;
    loop.directive.loop.depth = elements.getRank();
    Clause clause;
    clause.kind = Clause::Kind::Reduction;
    clause.reduction = operation;
    clause.text = result.getUniqName().str();
    addClause(unit, loop, clause, {result, result.getBase(), {}});

    const SmallVector<Value> extents(hlfir::genExtentsVector(loc, builder, elements));
    const hlfir::LoopNest nest = hlfir::genLoopNest(loc, builder, extents);
    builder.setInsertionPointToStart(nest.body);
    const Value next = term(nest.oneBasedIndices, extents);
    const Value sofar = fir::LoadOp::create(builder, loc, result.getBase());
    fir::StoreOp::create(builder, loc, combine(builder, loc, operation, sofar, next),
                         result.getBase());
    builder.setInsertionPoint(intrinsic);
    unit.emitEnd(builder, loc, loop);
    unit.emitEnd(builder, loc, region);
    return fir::LoadOp::create(builder, loc, result.getBase());
  }

  /// What MAXLOC gives for the element at `position`: zeros if the array is empty.
  Value subscriptsOf(Value position) {
    const Type type = intrinsic->getResult(0).getType();
    const Type element = hlfir::getFortranElementType(type);
    const SmallVector<Value> extents(
        hlfir::genExtentsVector(loc, builder, hlfir::Entity(array.getBase())));
    const Value empty = isEmpty();
    SmallVector<Value> subscripts;
    for (const Value extent : extents) {
      const Value size = select(empty, number(1), widen(extent));
      const Value subscript = add(arith::RemUIOp::create(builder, loc, position, size), number(1));
      subscripts.push_back(
          builder.createConvert(loc, element, select(empty, number(0), subscript)));
      position = arith::DivUIOp::create(builder, loc, position, size);
    }
    if (type == element)
      return subscripts.front();
    const auto pick = [&](mlir::Location, fir::FirOpBuilder &, ValueRange indices) {
      Value picked = subscripts.front();
      for (std::size_t i = 1; i < subscripts.size(); ++i)
        picked = select(equal(widen(indices[0]), number(static_cast<std::int64_t>(i) + 1)),
                        subscripts[i], picked);
      return hlfir::Entity(picked);
    };
    const Value shape =
        builder.genShape(loc, {indexConstant(builder, loc, std::ssize(subscripts))});
    return hlfir::genElementalOp(loc, builder, element, shape, {}, pick, true, {}, type);
  }

  Unit &unit;
  Operation *intrinsic;
  fir::FirOpBuilder builder;
  mlir::Location loc;
  Value stream;
  hlfir::DeclareOp array;
};

/// The stream that `mask` stands for, or null if it is a true mask; see notAStream.
Value streamIn(Value mask) {
  while (auto conversion = mask.getDefiningOp<fir::ConvertOp>())
    mask = conversion.getValue();
  auto test = mask.getDefiningOp<arith::CmpIOp>();
  const auto other = test ? fir::getIntIfConstant(test.getRhs()) : std::nullopt;
  return other && std::to_string(*other) == notAStream ? test.getLhs() : Value();
}

/// With a MASK, a BACK, or a DIM of an array that is not a vector, the array is copied to the host
/// like any other operand.
template <typename Intrinsic>
void reduceOnDevice(Unit &unit, Intrinsic intrinsic, ReductionOperator operation) {
  Operation *op = intrinsic;
  const hlfir::Entity array(intrinsic.getArray());
  const Value stream = intrinsic.getMask() ? streamIn(intrinsic.getMask()) : Value();
  const unsigned understood =
      1 + (stream ? 1 : 0) + (intrinsic.getDim() && array.getRank() == 1 ? 1 : 0);
  Type number = array.getFortranElementType();
  if (auto complex = dyn_cast<ComplexType>(number))
    number = complex.getElementType();
  const bool supported = number.isF32() || number.isF64() ||
                         (number.isSignlessInteger() && number.getIntOrFloatBitWidth() <= 64);
  if (op->getNumOperands() != understood || !supported || !array.isVariable() ||
      array.isAssumedRank() || enclosingExpression(op) != op)
    return;
  const Placement placement = placementOf(unit, array);
  if (!placement.onDevice() && placement.attribute != cuf::DataAttribute::Managed)
    return;
  Reduction reduction(unit, op, stream);
  op->getResult(0).replaceAllUsesWith(isa<hlfir::MaxlocOp, hlfir::MinlocOp>(op)
                                          ? reduction.location(operation)
                                          : reduction.value(operation));
  op->erase();
}

} // namespace

void lowerDeviceReductions(Unit &unit) {
  using enum ReductionOperator;
  for (Operation *op : hostOperations(unit))
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](hlfir::SumOp sum) { reduceOnDevice(unit, sum, Add); })
        .Case([&](hlfir::ProductOp product) { reduceOnDevice(unit, product, Multiply); })
        .Case<hlfir::MaxvalOp, hlfir::MaxlocOp>([&](auto most) { reduceOnDevice(unit, most, Max); })
        .Case<hlfir::MinvalOp, hlfir::MinlocOp>(
            [&](auto least) { reduceOnDevice(unit, least, Min); });
}

} // namespace gangway::fortran
