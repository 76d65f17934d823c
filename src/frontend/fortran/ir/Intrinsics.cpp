// Turns the array intrinsics of device code into elemental expressions and plain reductions.
//
// Flang calls its library for some of them, and inlines others as loops that only work in order.
// Here each loop carries nothing but values that one operator combines, so it can run in parallel.
#include "frontend/fortran/ir/Steps.h"
#include "frontend/fortran/ir/Types.h"
#include "markers/Remarks.h"

#include <flang/Optimizer/Builder/Complex.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Math/IR/Math.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

using hlfir::Entity;
using Values = SmallVector<Value>;
using Test = arith::CmpIPredicate;

bool isPlain(Type type) { return fir::isa_trivial(type) && !type.isUnsignedInteger(); }

/// The intrinsics that are expanded from calls, by the starts of their names in Flang's library.
constexpr std::array<StringRef, 7> called{"Spread", "Findloc", "Norm2", "IAll",
                                          "IAny",   "IParity", "Parity"};

/// Fortran's name for what `op` computes. Empty for a call of anything else.
std::string intrinsicOf(Operation *op) {
  auto call = dyn_cast<fir::CallOp>(op);
  if (!call)
    return op->getName().stripDialect().str();
  if (StringRef name = calleeOf(call); name.consume_front("_FortranA"))
    for (const StringRef start : called)
      if (name.starts_with(start))
        return start.lower();
  return "";
}

/// Scalar arithmetic on all of Fortran's numbers. Logicals are `i1`.
class Arithmetic {
public:
  explicit Arithmetic(Operation *op)
      : builder(builderBefore(op)), loc(op->getLoc()), intrinsic(intrinsicOf(op)) {
    if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op))
      builder.setFastMathFlags(flagged.getFastMathFlagsAttr().getValue());
  }

protected:
  template <typename Op, typename... Operands>
  Value apply(Operands... operands) {
    return builder.createOrFold<Op>(loc, operands...);
  }
  Value index(std::int64_t value) { return indexConstant(builder, loc, value); }
  Value as(Type type, Value value) { return builder.createConvert(loc, type, value); }
  Value asIndex(Value value) {
    value = hlfir::loadTrivialScalar(loc, builder, Entity(value));
    const std::optional<std::int64_t> known = fir::getIntIfConstant(value);
    return known ? index(*known) : as(builder.getIndexType(), value);
  }
  Value truth(Value value) {
    return as(builder.getI1Type(), hlfir::loadTrivialScalar(loc, builder, Entity(value)));
  }
  Value test(Test predicate, Value left, Value right) {
    return apply<arith::CmpIOp>(predicate, left, right);
  }
  Value choose(Value condition, Value yes, Value no) {
    return apply<arith::SelectOp>(condition, yes, no);
  }
  Value number(Type type, int value) {
    if (auto complex = dyn_cast<ComplexType>(type))
      return fromParts(type, number(complex.getElementType(), value),
                       number(complex.getElementType(), 0));
    return isa<FloatType>(type) ? builder.createRealConstant(loc, type, value)
                                : builder.createIntegerConstant(loc, type, value);
  }
  Value real(Type type, llvm::function_ref<APFloat(const llvm::fltSemantics &)> make) {
    return builder.createRealConstant(loc, type, make(cast<FloatType>(type).getFloatSemantics()));
  }
  Value partOf(Value complex, bool imaginary) {
    return fir::factory::Complex(builder, loc).extractComplexPart(complex, imaginary);
  }
  Value fromParts(Type type, Value real, Value imaginary) {
    return fir::factory::Complex(builder, loc).createComplex(type, real, imaginary);
  }
  Value add(Value left, Value right) {
    if (left.getType().isInteger(1))
      return apply<arith::OrIOp>(left, right);
    return isa<FloatType>(left.getType()) ? apply<arith::AddFOp>(left, right)
                                          : apply<arith::AddIOp>(left, right);
  }
  Value multiply(Value left, Value right) {
    if (isa<ComplexType>(left.getType()))
      return fir::MulcOp::create(builder, loc, left, right);
    if (left.getType().isInteger(1))
      return apply<arith::AndIOp>(left, right);
    return isa<FloatType>(left.getType()) ? apply<arith::MulFOp>(left, right)
                                          : apply<arith::MulIOp>(left, right);
  }
  Value equal(Value left, Value right) {
    if (isa<FloatType>(left.getType()))
      return apply<arith::CmpFOp>(arith::CmpFPredicate::OEQ, left, right);
    return test(Test::eq, left, right);
  }
  Type computedAs(Type type) { return isa<fir::LogicalType>(type) ? builder.getI1Type() : type; }
  Value elementOf(Value array, ValueRange indices) {
    const Value element = hlfir::loadElementAt(loc, builder, Entity(array), indices);
    return as(computedAs(element.getType()), element);
  }
  Values extentsOf(Value array) {
    return Values(hlfir::genExtentsVector(loc, builder, Entity(array)));
  }

  using Step = std::function<Values(ValueRange indices, ValueRange carried)>;
  Values loops(ValueRange extents, ValueRange first, const Step &step) {
    return hlfir::genLoopNestWithReductions(
        loc, builder, extents, first,
        [&](mlir::Location, fir::FirOpBuilder &, ValueRange indices, ValueRange carried) {
          for (const auto [place, value] : llvm::enumerate(carried))
            nameCarried(value, intrinsic + "()" + (place ? unreportedSuffix : ""));
          return step(indices, carried);
        });
  }
  /// For reports, in each loop of the nest. The location outlives the lowering of the loops.
  void nameCarried(Value value, const std::string &name) {
    while (auto argument = dyn_cast<BlockArgument>(value)) {
      argument.setLoc(NameLoc::get(builder.getStringAttr(name), loc));
      value = cast<fir::DoLoopOp>(argument.getOwner()->getParentOp())
                  .getInitArgs()[argument.getArgNumber() - 1];
    }
  }

  /// The parts of a complex number are summed apart.
  Value sum(Type type, ValueRange extents, llvm::function_ref<Value(ValueRange)> term) {
    const auto complex = dyn_cast<ComplexType>(type);
    const Values zeros(complex ? 2 : 1, number(complex ? complex.getElementType() : type, 0));
    const Values sums = loops(extents, zeros, [&](ValueRange indices, ValueRange carried) {
      const Value value = term(indices);
      return complex ? Values{add(carried[0], partOf(value, false)),
                              add(carried[1], partOf(value, true))}
                     : Values{add(carried[0], value)};
    });
    return complex ? fromParts(type, sums[0], sums[1]) : sums[0];
  }

  /// A value of `type`, which is a scalar's or an array expression's.
  Value build(Type type, ValueRange extents, llvm::function_ref<Value(ValueRange)> element) {
    const auto array = dyn_cast<hlfir::ExprType>(type);
    if (!array)
      return as(type, element({}));
    const auto kernel = [&](mlir::Location, fir::FirOpBuilder &, ValueRange indices) {
      return Entity(as(array.getElementType(), element(indices)));
    };
    return hlfir::genElementalOp(loc, builder, array.getElementType(),
                                 builder.genShape(loc, Values(extents)), {}, kernel, true, {},
                                 type);
  }

  // DIM, from 1, need not be a constant. If it is, these fold to plain lists.

  Value at(ValueRange values, Value dim) {
    Value found = values.front();
    for (size_t k = 1; k < values.size(); ++k)
      found = choose(test(Test::eq, dim, index(k + 1)), values[k], found);
    return found;
  }
  Values without(ValueRange values, Value dim) {
    Values rest;
    for (size_t k = 0; k + 1 < values.size(); ++k)
      rest.push_back(choose(test(Test::sgt, dim, index(k + 1)), values[k], values[k + 1]));
    return rest;
  }
  Values with(ValueRange values, Value dim, Value added) {
    Values all;
    for (size_t k = 0; k <= values.size(); ++k) {
      Value value = added;
      if (k > 0)
        value = choose(test(Test::slt, dim, index(k + 1)), values[k - 1], value);
      if (k < values.size())
        value = choose(test(Test::sgt, dim, index(k + 1)), values[k], value);
      all.push_back(value);
    }
    return all;
  }

  fir::FirOpBuilder builder;
  mlir::Location loc;
  std::string intrinsic;
};

/// One reference to an intrinsic that reduces an array, or each of its lines along DIM.
class Reduction : Arithmetic {
public:
  Reduction(Operation *op, Type result, Value array, Value written, Value mask)
      : Arithmetic(op), result(result), array(array), mask(mask),
        type(computedAs(Entity(array).getFortranElementType())), extents(extentsOf(array)),
        dim(written && extents.size() > 1 ? asIndex(written) : Value()),
        line(dim ? Values{at(extents, dim)} : extents) {}

  static bool suits(Value array, Value mask) {
    return isPlain(Entity(array).getFortranElementType()) && Entity(array).isArray() &&
           !Entity(array).isAssumedRank() && !(mask && Entity(mask).mayBeOptional());
  }

  Value total() {
    return forEachLine([&] { return sum(type, line, [&](ValueRange at) { return get(at, 0); }); });
  }
  Value count() {
    const Type counter = hlfir::getFortranElementType(result);
    return forEachLine([&] {
      return sum(counter, line, [&](ValueRange at) {
        return choose(get(at, 0), number(counter, 1), number(counter, 0));
      });
    });
  }
  Value product() {
    return combine(1, [&](Value left, Value right) { return multiply(left, right); });
  }
  template <typename Op>
  Value bitwise(int identity) {
    return combine(identity, [&](Value left, Value right) { return apply<Op>(left, right); });
  }

  Value extremum(bool greatest) {
    return forEachLine([&] { return extremumOfLine(greatest); });
  }

  /// The first pass finds the value, and the second its place. NaNs count if there is no number.
  Value placeOfExtremum(bool greatest, Value back) {
    return locate(back, [&] {
      const Value best = extremumOfLine(greatest);
      return [this, best](Value element) {
        const Value onlyNaNs =
            apply<arith::XOrIOp>(equal(best, best), builder.createBool(loc, true));
        return apply<arith::OrIOp>(equal(element, best), onlyNaNs);
      };
    });
  }
  Value placeOf(Value wanted, Value back) {
    wanted = elementOf(wanted, {});
    return locate(back, [&] { return [&](Value element) { return equal(element, wanted); }; });
  }

  /// Squares of double-precision numbers could overflow, so those are scaled by the largest.
  Value norm() {
    return forEachLine([&] {
      const Type wide = type.isF32() ? builder.getF64Type() : type;
      Value scale = number(wide, 1);
      if (wide == type) {
        const Value largest = loops(line, number(type, 0), [&](ValueRange at, ValueRange carried) {
          return Values{apply<arith::MaxNumFOp>(carried[0], apply<math::AbsFOp>(get(at, 0)))};
        })[0];
        const Value usable = apply<arith::AndIOp>(
            apply<arith::CmpFOp>(arith::CmpFPredicate::OGT, largest, number(type, 0)),
            apply<arith::CmpFOp>(arith::CmpFPredicate::OLT, largest, infinity(false)));
        scale = choose(usable, largest, scale);
      }
      const Value squares = sum(wide, line, [&](ValueRange at) {
        const Value scaled = apply<arith::DivFOp>(as(wide, get(at, 0)), scale);
        return multiply(scaled, scaled);
      });
      return multiply(scale, apply<math::SqrtOp>(squares));
    });
  }

private:
  Value forEachLine(llvm::function_ref<Value()> reduce) {
    return build(result, dim ? without(extents, dim) : Values(), [&](ValueRange indices) {
      position = indices;
      return reduce();
    });
  }
  Values indicesOf(ValueRange inLine) {
    return dim ? with(position, dim, inLine[0]) : Values(inLine);
  }
  Value isSelected(ValueRange inLine) {
    return mask ? elementOf(mask, indicesOf(inLine)) : builder.createBool(loc, true);
  }
  Value get(ValueRange inLine, Value masked) {
    return choose(isSelected(inLine), elementOf(array, indicesOf(inLine)), masked);
  }
  Value get(ValueRange inLine, int masked) { return get(inLine, number(type, masked)); }
  Value infinity(bool negative) {
    return real(type, [&](const auto &format) { return APFloat::getInf(format, negative); });
  }

  Value combine(int identity, llvm::function_ref<Value(Value, Value)> operation) {
    return forEachLine([&] {
      return loops(line, number(type, identity), [&](ValueRange at, ValueRange carried) {
        return Values{operation(carried[0], get(at, identity))};
      })[0];
    });
  }

  /// For reals, a second reduction tells no elements (0) from only NaNs (1) and from numbers (2).
  Value extremumOfLine(bool greatest) {
    if (auto integer = dyn_cast<IntegerType>(type)) {
      const APInt limit = greatest ? APInt::getSignedMinValue(integer.getWidth())
                                   : APInt::getSignedMaxValue(integer.getWidth());
      const Value worst = arith::ConstantOp::create(builder, loc, IntegerAttr::get(type, limit));
      return loops(line, worst, [&](ValueRange at, ValueRange carried) {
        return Values{greatest ? apply<arith::MaxSIOp>(carried[0], get(at, worst))
                               : apply<arith::MinSIOp>(carried[0], get(at, worst))};
      })[0];
    }
    const Value worst = infinity(greatest);
    const auto seen = [&](int level) { return number(builder.getI32Type(), level); };
    const Values found = loops(line, {worst, seen(0)}, [&](ValueRange at, ValueRange carried) {
      const Value value = get(at, worst);
      const Value level =
          choose(isSelected(at), choose(equal(value, value), seen(2), seen(1)), seen(0));
      return Values{greatest ? apply<arith::MaxNumFOp>(carried[0], value)
                             : apply<arith::MinNumFOp>(carried[0], value),
                    apply<arith::MaxSIOp>(carried[1], level)};
    });
    const Value huge =
        real(type, [&](const auto &format) { return APFloat::getLargest(format, greatest); });
    const Value nan = real(type, [](const auto &format) { return APFloat::getQNaN(format); });
    return choose(equal(found[1], seen(2)), found[0], choose(equal(found[1], seen(1)), nan, huge));
  }

  /// The least rank in array element order, from 1, of an element that matches; else 0. With
  /// `back`, ranks are negated, so that the same reduction finds the last.
  Value rankOfMatch(Value back, const std::function<Value(Value)> &matches) {
    const Value none = index(INT64_MAX);
    const Value sign = back ? choose(truth(back), index(-1), index(1)) : index(1);
    const Value least = loops(line, none, [&](ValueRange at, ValueRange carried) {
      Value rank = index(0);
      for (size_t k = at.size(); k-- > 0;)
        rank = add(multiply(rank, line[k]), add(at[k], index(-1)));
      const Value wanted = multiply(isSelected(at), matches(elementOf(array, indicesOf(at))));
      return Values{apply<arith::MinSIOp>(
          carried[0], choose(wanted, multiply(add(rank, index(1)), sign), none))};
    })[0];
    return choose(equal(least, none), index(0), multiply(least, sign));
  }

  Value locate(Value back, llvm::function_ref<std::function<Value(Value)>()> prepare) {
    if (dim || !isa<hlfir::ExprType>(result))
      return forEachLine([&] { return rankOfMatch(back, prepare()); });
    const Value rank = rankOfMatch(back, prepare());
    Value rest = add(rank, index(-1));
    Values subscripts;
    for (const Value extent : extents) {
      const Value divisor = apply<arith::MaxSIOp>(extent, index(1));
      subscripts.push_back(
          choose(equal(rank, index(0)), rank, add(apply<arith::RemSIOp>(rest, divisor), index(1))));
      rest = apply<arith::DivSIOp>(rest, divisor);
    }
    return build(result, index(std::ssize(extents)),
                 [&](ValueRange indices) { return at(subscripts, indices[0]); });
  }

  Type result;
  Value array, mask;
  Type type;
  Values extents;
  Value dim;
  Values line;     ///< The extents that each element of the result sums up.
  Values position; ///< Of that element.
};

/// The intrinsics that rearrange or multiply arrays.
class Transformation : Arithmetic {
public:
  Transformation(Operation *op, Type result) : Arithmetic(op), op(op), result(result) {}

  Value dotProduct(Value left, Value right) {
    const Type type = computedAs(result);
    return as(result, sum(type, extentsOf(left), [&](ValueRange at) {
                Value factor = as(type, elementOf(left, at));
                if (isa<ComplexType>(type))
                  factor = fromParts(type, partOf(factor, false),
                                     apply<arith::NegFOp>(partOf(factor, true)));
                return multiply(factor, as(type, elementOf(right, at)));
              }));
  }

  Value matrixProduct(Value left, Value right) {
    const Type type = computedAs(hlfir::getFortranElementType(result));
    const Values rows = extentsOf(left);
    const Values columns = extentsOf(right);
    Values extents(rows.begin(), rows.end() - 1);
    extents.append(columns.begin() + 1, columns.end());
    const auto leftAt = reusedElements(left);
    const auto rightAt = reusedElements(right);
    return build(result, extents, [&](ValueRange at) {
      return sum(type, rows.back(), [&](ValueRange k) {
        const Values inLeft = rows.size() == 2 ? Values{at.front(), k[0]} : Values(k);
        const Values inRight = columns.size() == 2 ? Values{k[0], at.back()} : Values(k);
        return multiply(as(type, leftAt(inLeft)), as(type, rightAt(inRight)));
      });
    });
  }

  Value circularShift(Value array, Value shift, Value written) {
    const Values extents = extentsOf(array);
    const Value dim = written ? asIndex(written) : index(1);
    const Value extent = at(extents, dim);
    const auto forward = [&](Value by) {
      const Value rest =
          apply<arith::RemSIOp>(asIndex(by), apply<arith::MaxSIOp>(extent, index(1)));
      return choose(test(Test::slt, rest, index(0)), add(rest, extent), rest);
    };
    const Value common = Entity(shift).isScalar() ? forward(shift) : Value();
    return build(result, extents, [&](ValueRange indices) {
      const Values others = without(indices, dim);
      const Value moved =
          add(at(indices, dim), common ? common : forward(elementOf(shift, others)));
      const Value wrapped =
          choose(test(Test::sgt, moved, extent), apply<arith::SubIOp>(moved, extent), moved);
      return elementOf(array, with(others, dim, wrapped));
    });
  }

  Value spread(Value source, Value written, Value copies) {
    const Value dim = asIndex(written);
    const Values extents = Entity(source).isArray() ? extentsOf(source) : Values();
    return build(result, with(extents, dim, apply<arith::MaxSIOp>(asIndex(copies), index(0))),
                 [&](ValueRange indices) { return elementOf(source, without(indices, dim)); });
  }

private:
  /// Reads an operand whose elements are each needed many times. An expression is computed once,
  /// into memory that lasts as long as the result.
  std::function<Value(ValueRange)> reusedElements(Value array) {
    if (auto transposed = array.getDefiningOp<hlfir::TransposeOp>())
      return [inner = reusedElements(transposed.getArray())](ValueRange at) {
        return inner({at[1], at[0]});
      };
    if (Entity(array).isValue())
      for (Operation *user : op->getUsers())
        if (isa<hlfir::DestroyOp>(user)) {
          auto stored = hlfir::genAssociateExpr(loc, builder, Entity(array), array.getType(), "");
          fir::FirOpBuilder atEnd = builderAfter(user);
          hlfir::EndAssociateOp::create(atEnd, loc, stored);
          array = stored.getBase();
          break;
        }
    return [this, array](ValueRange at) { return elementOf(array, at); };
  }

  Operation *op;
  Type result;
};

// ---- The intrinsics that Flang has operations for ----

template <typename Op>
Value reduce(Op op, llvm::function_ref<Value(Reduction &)> how) {
  Value array;
  Value mask;
  if constexpr (requires { op.getArray(); }) {
    array = op.getArray();
    mask = op.getMask();
  } else {
    array = op.getMask();
  }
  if (!Reduction::suits(array, mask))
    return {};
  Reduction reduction(op, op.getType(), array, op.getDim(), mask);
  return how(reduction);
}

template <typename Op>
Value locate(Op op, bool greatest) {
  if (op.getBack() && Entity(op.getBack()).mayBeOptional())
    return {};
  return reduce(op, [&](Reduction &r) { return r.placeOfExtremum(greatest, op.getBack()); });
}

Value replacementOf(Operation *op) {
  using namespace hlfir;
  if (op->getNumResults() != 1 || !isPlain(getFortranElementType(op->getResult(0).getType())))
    return {};
  const auto transform = [&] { return Transformation(op, op->getResult(0).getType()); };
  return TypeSwitch<Operation *, Value>(op)
      .Case([](SumOp op) { return reduce(op, [](Reduction &r) { return r.total(); }); })
      .Case([](ProductOp op) { return reduce(op, [](Reduction &r) { return r.product(); }); })
      .Case([](AnyOp op) { return reduce(op, [](Reduction &r) { return r.total(); }); })
      .Case([](AllOp op) { return reduce(op, [](Reduction &r) { return r.product(); }); })
      .Case([](CountOp op) { return reduce(op, [](Reduction &r) { return r.count(); }); })
      .Case([](MaxvalOp op) { return reduce(op, [](Reduction &r) { return r.extremum(true); }); })
      .Case([](MinvalOp op) { return reduce(op, [](Reduction &r) { return r.extremum(false); }); })
      .Case([](MaxlocOp op) { return locate(op, true); })
      .Case([](MinlocOp op) { return locate(op, false); })
      .Case([&](DotProductOp op) { return transform().dotProduct(op.getLhs(), op.getRhs()); })
      .Case([&](MatmulOp op) { return transform().matrixProduct(op.getLhs(), op.getRhs()); })
      .Case([&](CShiftOp op) {
        return transform().circularShift(op.getArray(), op.getShift(), op.getDim());
      })
      .Default(Value());
}

// ---- Those for which it calls its library ----

/// The variable that the library is passed a descriptor of, or null if the argument is absent.
Value describedBy(Value box) {
  box = withoutConversions(box);
  return box.getDefiningOp<fir::AbsentOp>() ? Value() : box;
}

/// The operation that takes the result from the descriptor that `call` fills: an expression, or
/// the load of a scalar.
Operation *resultTaker(fir::CallOp call) {
  Operation *op = describedBy(call.getArgs().front()).getDefiningOp();
  const auto next = [&]<typename... Ops>() {
    Operation *from = std::exchange(op, nullptr);
    if (from)
      for (Operation *user : from->getUsers())
        if (isa<Ops...>(user))
          op = user;
  };
  next.operator()<fir::LoadOp>();
  next.operator()<fir::BoxAddrOp>();
  next.operator()<fir::LoadOp, hlfir::DeclareOp>();
  if (isa_and_nonnull<hlfir::DeclareOp>(op))
    next.operator()<hlfir::AsExprOp>();
  return op;
}

Value replacementOf(fir::CallOp call, StringRef name, Type type) {
  const bool fills = call.getNumResults() == 0;
  const ValueRange arguments = call.getArgs().drop_front(fills ? 1 : 0);
  const Value array = describedBy(arguments.front());
  if (name == "Spread")
    return Transformation(call, type).spread(array, arguments[1], arguments[2]);
  const bool finds = name.starts_with("Findloc");
  const Value dim = name.ends_with("Dim") ? arguments[finds ? 3 : 1] : Value();
  const bool masked = finds || name.starts_with("I");
  const Value mask = masked ? describedBy(arguments[arguments.size() - (finds ? 2 : 1)]) : Value();
  const Value wanted = finds ? describedBy(arguments[1]) : Value();
  const Type element = Entity(array).getFortranElementType();
  if (!Reduction::suits(array, mask) ||
      (finds && (Entity(wanted).getFortranElementType() != element || isa<ComplexType>(element))))
    return {};
  Reduction reduction(call, type, array, dim, mask);
  if (finds)
    return reduction.placeOf(wanted, arguments.back());
  if (name.starts_with("Norm2"))
    return reduction.norm();
  if (name.starts_with("IAll"))
    return reduction.bitwise<arith::AndIOp>(-1);
  return name.starts_with("IAny") ? reduction.bitwise<arith::OrIOp>(0)
                                  : reduction.bitwise<arith::XOrIOp>(0);
}

/// The expressions around `call` take its result's shape from the descriptor that it would fill.
void redirectShape(fir::CallOp call, Value replacement) {
  fir::FirOpBuilder builder = builderBefore(call);
  const auto extents = hlfir::genExtentsVector(call.getLoc(), builder, Entity(replacement));
  for (Operation *load : describedBy(call.getArgs().front()).getUsers())
    for (Operation *user : load->getUsers())
      if (auto bounds = dyn_cast<fir::BoxDimsOp>(user); bounds && isa<fir::LoadOp>(load)) {
        bounds.getLowerBound().replaceAllUsesWith(indexConstant(builder, call.getLoc(), 1));
        bounds.getExtent().replaceAllUsesWith(
            builder.createConvert(call.getLoc(), builder.getIndexType(),
                                  extents[fir::getIntIfConstant(bounds.getDim()).value_or(0)]));
      }
}

void expandCall(fir::CallOp call) {
  StringRef name = calleeOf(call);
  if (intrinsicOf(call).empty())
    return;
  name.consume_front("_FortranA");
  Operation *taker = call.getNumResults() == 0 ? resultTaker(call) : call.getOperation();
  if (!taker || !isPlain(hlfir::getFortranElementType(taker->getResult(0).getType())))
    return;
  const Value replacement = replacementOf(call, name, taker->getResult(0).getType());
  if (!replacement)
    return;
  taker->getResult(0).replaceAllUsesWith(replacement);
  if (taker != call) {
    if (Entity(replacement).isArray())
      redirectShape(call, replacement);
    // What is left of the library's result is its declaration or its release.
    const Value storage = taker->getOperand(0);
    taker->erase();
    for (Operation *user : llvm::make_early_inc_range(storage.getUsers()))
      if (isa<fir::FreeMemOp>(user))
        user->erase();
    if (storage.getDefiningOp<hlfir::DeclareOp>() && storage.getDefiningOp()->use_empty())
      storage.getDefiningOp()->erase();
  }
  call.erase();
}

} // namespace

/// What `max` and `min` give for a NaN is the compiler's choice, so reductions may take them in any
/// order. Until equal expressions are merged, only they select the very values that they compare.
static void allowReordering(arith::SelectOp select) {
  auto compare = select.getCondition().getDefiningOp<arith::CmpFOp>();
  if (compare && compare.getLhs() == select.getTrueValue() &&
      compare.getRhs() == select.getFalseValue())
    compare.setFastmath(compare.getFastmath() | arith::FastMathFlags::reassoc);
}

void expandIntrinsics(Unit &unit) {
  unit.module.walk(allowReordering);
  for (Operation *op : reachableOperations(unit))
    if (const Value replacement = replacementOf(op)) {
      op->getResult(0).replaceAllUsesWith(replacement);
      op->erase();
    }
  for (Operation *call :
       llvm::filter_to_vector(portableOperations(unit), llvm::IsaPred<fir::CallOp>))
    expandCall(cast<fir::CallOp>(call));
}

} // namespace gangway::fortran
