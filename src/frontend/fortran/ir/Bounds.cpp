// Checks subscripts against the bounds of their arrays, for -Mbounds.
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/ir/Items.h"
#include "frontend/fortran/ir/Steps.h"
#include "frontend/fortran/ir/Types.h"
#include "markers/Check.h"

using namespace mlir;

namespace gangway::fortran {
namespace {

class SubscriptChecker {
public:
  SubscriptChecker(hlfir::DesignateOp reference, std::string name)
      : reference(reference), builder(builderBefore(reference)), loc(reference.getLoc()),
        name(std::move(name)) {}

  void checkAll() {
    auto subscript = reference.getIndices().begin();
    for (const auto [position, isTriplet] : llvm::enumerate(reference.getIsTriplet())) {
      const auto dimension = static_cast<unsigned>(position);
      const Value first = index(*subscript++);
      if (!isTriplet) {
        check(dimension, first, builder.createBool(loc, true));
        continue;
      }
      const Value limit = index(*subscript++);
      const Value step = index(*subscript++);
      const Value count = builder.genExtentFromTriplet(loc, first, limit, step, step.getType());
      const Value used = compare(arith::CmpIPredicate::sgt, count, indexConstant(builder, loc, 0));
      check(dimension, first, used);
      check(dimension, apply<arith::AddIOp>(first, apply<arith::MulIOp>(less1(count), step)), used);
    }
  }

private:
  template <typename Op>
  Value apply(Value left, Value right) {
    return builder.createOrFold<Op>(loc, left, right);
  }
  Value compare(arith::CmpIPredicate test, Value left, Value right) {
    return arith::CmpIOp::create(builder, loc, test, left, right);
  }
  Value index(Value value) { return builder.createConvert(loc, builder.getIndexType(), value); }
  Value less1(Value value) { return apply<arith::SubIOp>(value, indexConstant(builder, loc, 1)); }

  void check(unsigned dimension, Value subscript, Value used) {
    const auto [lower, extent] = boundsOf(builder, reference, dimension);
    const Value upper = apply<arith::AddIOp>(lower, less1(extent));
    Value outside = compare(arith::CmpIPredicate::slt, subscript, lower);
    // Old programs declare a dummy argument as `a(1)` for `a(*)`.
    auto declaration = reference.getMemref().getDefiningOp<hlfir::DeclareOp>();
    const bool isOpen =
        isAssumedSize(extent) ||
        (declaration && declaration.getDummyScope() &&
         dimension + 1 == reference.getIsTriplet().size() && fir::getIntIfConstant(extent) == 1);
    if (!isOpen)
      outside = apply<arith::OrIOp>(outside, compare(arith::CmpIPredicate::sgt, subscript, upper));
    CallBuilder calls(builder, loc);
    calls.call(checkName, builder.getI32Type(),
               {calls.int64(apply<arith::AndIOp>(outside, used)),
                calls.text(message(dimension, isOpen)), calls.int64(subscript), calls.int64(lower),
                calls.int64(upper)});
  }

  std::string message(unsigned dimension, bool assumedSize) {
    return "subscript " + std::to_string(dimension + 1) + " of '" + name + "' in '" +
           routineNameOf(reference) +
           "' is %ld, outside its bounds %ld:" + (assumedSize ? "*" : "%ld") +
           "; correct the subscript or the array's size";
  }

  hlfir::DesignateOp reference;
  fir::FirOpBuilder builder;
  mlir::Location loc;
  std::string name;
};

/// Empty for a compiler's temporary.
std::string nameOf(hlfir::DesignateOp reference) {
  if (reference.getComponent())
    return reference.getComponentAttr().str();
  Value array = reference.getMemref();
  if (auto descriptor = array.getDefiningOp<fir::LoadOp>())
    array = descriptor.getMemref();
  if (auto part = array.getDefiningOp<hlfir::DesignateOp>())
    return part.getComponent() && part.getIndices().empty() ? nameOf(part) : "";
  auto declaration = array.getDefiningOp<hlfir::DeclareOp>();
  return declaration && declaration.getUniqName().getValue().starts_with("_Q")
             ? plainName(declaration.getUniqName())
             : "";
}

} // namespace

void checkSubscripts(Unit &unit) {
  if (!unit.options.checksSubscripts)
    return;
  SmallVector<hlfir::DesignateOp> references;
  unit.module.walk([&](hlfir::DesignateOp reference) {
    if (!reference.getIndices().empty() && reference->getParentOfType<func::FuncOp>() &&
        enclosingExpression(reference) == reference)
      references.push_back(reference);
  });
  for (const hlfir::DesignateOp reference : references)
    if (std::string name = nameOf(reference); !name.empty())
      SubscriptChecker(reference, std::move(name)).checkAll();
}

} // namespace gangway::fortran
