// Checks subscripts against the bounds of their arrays, for -Mbounds.
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/ir/Items.h"
#include "frontend/fortran/ir/Steps.h"
#include "frontend/fortran/ir/Types.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

/// Takes a printf format, then the subscript and the two bounds. It does not return.
constexpr StringRef reportFunction = "__gangway_subscript_error";

class SubscriptChecker {
public:
  SubscriptChecker(Unit &unit, hlfir::DesignateOp reference, std::string name)
      : unit(unit), reference(reference), builder(builderBefore(reference)),
        loc(reference.getLoc()), name(std::move(name)) {}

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
    if (!isAssumedSize(extent))
      outside = apply<arith::OrIOp>(outside, compare(arith::CmpIPredicate::sgt, subscript, upper));
    builder.genIfThen(loc, apply<arith::AndIOp>(outside, used))
        .genThen([&, lower = lower, extent = extent] {
          CallBuilder calls(builder, loc);
          calls.call(reportFunction, {},
                     {calls.text(message(dimension, isAssumedSize(extent))), calls.int64(subscript),
                      calls.int64(lower), calls.int64(upper)});
        })
        .end();
  }

  std::string message(unsigned dimension, bool assumedSize) {
    const Location where = unit.locate(loc);
    std::string format;
    for (const char letter : where.file + ":" + std::to_string(where.line) + ": error: subscript " +
                                 std::to_string(dimension + 1) + " of '" + name + "' in '" +
                                 routineNameOf(reference) + "'")
      format.append(letter == '%' ? 2 : 1, letter);
    return format + " is %ld, outside its bounds %ld:" + (assumedSize ? "*" : "%ld") +
           "; correct the subscript or the array's size\n";
  }

  Unit &unit;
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
  // A check's branch would keep a compute construct from being analysed.
  llvm::DenseSet<Operation *> analysed;
  for (const Marker *marker : unit.findMarkers())
    if (marker->directive.isCompute() || marker->directive.kind == Directive::Kind::Loop)
      analysed.insert_range(bodyOf(*marker).operations);
  SmallVector<hlfir::DesignateOp> references;
  unit.module.walk([&](hlfir::DesignateOp reference) {
    if (!reference.getIndices().empty() && !analysed.contains(reference) &&
        reference->getParentOfType<func::FuncOp>() && enclosingExpression(reference) == reference)
      references.push_back(reference);
  });
  for (const hlfir::DesignateOp reference : references)
    if (std::string name = nameOf(reference); !name.empty())
      SubscriptChecker(unit, reference, std::move(name)).checkAll();
}

void defineSubscriptError(llvm::Module &module) {
  llvm::Function *function = module.getFunction(reportFunction);
  if (!function)
    return;
  function->setLinkage(llvm::GlobalValue::InternalLinkage);
  function->setSubprogram(nullptr);
  function->setDoesNotReturn();
  function->addFnAttr(llvm::Attribute::Cold);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", function));
  const SmallVector<llvm::Value *> arguments(llvm::make_pointer_range(function->args()));
  builder.CreateCall(
      module.getOrInsertFunction(
          "printf", llvm::FunctionType::get(builder.getInt32Ty(), {builder.getPtrTy()}, true)),
      arguments);
  llvm::Value *yes = builder.getTrue();
  llvm::CallInst *stop = builder.CreateCall(
      module.getOrInsertFunction("_FortranAStopStatement", builder.getVoidTy(),
                                 builder.getInt32Ty(), yes->getType(), yes->getType()),
      {builder.getInt32(1), yes, yes});
  stop->addParamAttr(1, llvm::Attribute::ZExt);
  stop->addParamAttr(2, llvm::Attribute::ZExt);
  builder.CreateUnreachable();
}

} // namespace gangway::fortran
