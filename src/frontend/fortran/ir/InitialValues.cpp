#include "frontend/fortran/ir/InitialValues.h"

#include "frontend/fortran/ir/Steps.h"

#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Target/LLVMIR/ModuleTranslation.h>

#include <map>

using namespace mlir;

namespace gangway::fortran {
namespace {

/// Flang starts an array undefined, and then sets each element once.
void dropZerosAfter(fir::UndefOp start) {
  SmallVector<Operation *> runs;
  for (Value array = start; array.hasOneUse();) {
    Operation *next = *array.user_begin();
    if (!isa<fir::InsertValueOp, fir::InsertOnRangeOp>(next) || next->getOperand(0) != array)
      break;
    if (const Value element = next->getOperand(1);
        matchPattern(element, m_Zero()) || matchPattern(element, m_PosZeroFloat()))
      runs.push_back(next);
    array = next->getResult(0);
  }
  if (runs.empty())
    return;
  for (Operation *run : runs) {
    run->getResult(0).replaceAllUsesWith(run->getOperand(0));
    run->erase();
  }
  OpBuilder builder(start);
  start->replaceAllUsesWith(fir::ZeroOp::create(builder, start.getLoc(), start.getType()));
}

/// Marks a cast whose operands are an array and its new elements. It has their subscripts.
constexpr llvm::StringLiteral subscriptsAttribute = "gangway.subscripts";

struct Element {
  ArrayRef<std::int64_t> subscripts;
  llvm::Constant *value;
};

/// `elements` are sorted, and agree in their first `depth` subscripts, which lead to `whole`.
llvm::Constant *withElements(llvm::Constant *whole, ArrayRef<Element> elements, size_t depth) {
  if (elements.empty())
    return whole;
  if (depth == elements.back().subscripts.size())
    return elements.back().value;
  auto *type = cast<llvm::ArrayType>(whole->getType());
  std::vector<llvm::Constant *> parts(type->getNumElements());
  for (auto &&[index, part] : llvm::enumerate(parts)) {
    const ArrayRef<Element> own = elements.take_while(
        [&](const Element &each) { return std::cmp_equal(each.subscripts[depth], index); });
    elements = elements.drop_front(own.size());
    part = withElements(whole->getAggregateElement(index), own, depth + 1);
  }
  return llvm::ConstantArray::get(type, parts);
}

struct BuiltinTranslation : LLVMTranslationDialectInterface {
  using LLVMTranslationDialectInterface::LLVMTranslationDialectInterface;

  LogicalResult convertOperation(Operation *op, llvm::IRBuilderBase & /*builder*/,
                                 LLVM::ModuleTranslation &translation) const override {
    const auto subscripts = op->getAttrOfType<ArrayAttr>(subscriptsAttribute);
    if (!subscripts)
      return success(isa<ModuleOp>(op));
    const auto constant = [&](Value value) {
      return cast<llvm::Constant>(translation.lookupValue(value));
    };
    std::map<ArrayRef<std::int64_t>, llvm::Constant *> latest;
    for (const auto [place, value] : llvm::zip_equal(subscripts, op->getOperands().drop_front()))
      latest[cast<DenseI64ArrayAttr>(place).asArrayRef()] = constant(value);
    std::vector<Element> elements;
    elements.reserve(latest.size());
    for (const auto &[place, value] : latest)
      elements.push_back({place, value});
    translation.mapValue(op->getResult(0), withElements(constant(op->getOperand(0)), elements, 0));
    return success();
  }
};

/// Whether the position is made only of the subscripts of arrays.
bool setsElement(LLVM::InsertValueOp insert) {
  Type type = insert.getType();
  return llvm::all_of(insert.getPosition(), [&](std::int64_t) {
    const auto array = dyn_cast<LLVM::LLVMArrayType>(type);
    if (array)
      type = array.getElementType();
    return array != nullptr;
  });
}

/// The insertion that goes on from `insert` with another element of the same array, if any.
LLVM::InsertValueOp nextAfter(LLVM::InsertValueOp insert) {
  auto next = insert->hasOneUse() ? dyn_cast<LLVM::InsertValueOp>(*insert->user_begin()) : nullptr;
  const bool goesOn = next && next.getContainer() == insert.getResult() &&
                      next.getPosition().size() == insert.getPosition().size();
  return goesOn ? next : nullptr;
}

void gatherFrom(LLVM::InsertValueOp first) {
  SmallVector<Operation *> inserts;
  SmallVector<Value> operands{first.getContainer()};
  SmallVector<Attribute> subscripts;
  for (LLVM::InsertValueOp insert = first; insert; insert = nextAfter(insert)) {
    inserts.push_back(insert);
    operands.push_back(insert.getValue());
    subscripts.push_back(insert.getPositionAttr());
  }
  OpBuilder builder(inserts.back());
  auto whole =
      UnrealizedConversionCastOp::create(builder, first.getLoc(), first.getType(), operands);
  whole->setAttr(subscriptsAttribute, builder.getArrayAttr(subscripts));
  inserts.back()->replaceAllUsesWith(whole);
  for (Operation *insert : llvm::reverse(inserts))
    insert->erase();
}

} // namespace

void registerGatheredElements(MLIRContext &context) {
  context.getOrLoadDialect<BuiltinDialect>()->addInterfaces<BuiltinTranslation>();
}

void gatherInitialElements(Operation *module) {
  SmallVector<LLVM::InsertValueOp> firsts;
  for (auto global : module->getRegion(0).getOps<LLVM::GlobalOp>())
    for (auto insert : global.getInitializerRegion().getOps<LLVM::InsertValueOp>())
      if (auto before = insert.getContainer().getDefiningOp<LLVM::InsertValueOp>();
          setsElement(insert) && !(before && nextAfter(before) == insert))
        firsts.push_back(insert);
  llvm::for_each(firsts, gatherFrom);
}

void dropInitialZeros(Unit &unit) {
  for (auto global : unit.module.getOps<fir::GlobalOp>())
    for (fir::UndefOp start : llvm::to_vector(global.getRegion().getOps<fir::UndefOp>()))
      if (isa<fir::SequenceType>(start.getType()))
        dropZerosAfter(start);
}

} // namespace gangway::fortran
