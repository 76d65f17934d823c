// Lets the loops of WHERE, FORALL and assignments through vector subscripts run in parallel.
//
// Where the left side overlaps what is read, Flang first saves the values. It counts them as it
// goes, which only works in order, and it keeps whole sections in its library. Here each saved
// value is a scalar, whose place follows from the loops' indices.
#include "frontend/fortran/ir/Items.h"
#include "frontend/fortran/ir/Steps.h"
#include "frontend/fortran/ir/Types.h"

#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

// Flang's loops get the location of what they are made from, so a name on it is carried over.
constexpr StringRef indexTag = "forall index";
constexpr StringRef elementTag = "element";

void tag(Operation *op, StringRef name) {
  op->setLoc(NameLoc::get(StringAttr::get(op->getContext(), name), op->getLoc()));
}

StringRef tagOf(Operation *op) {
  const auto named = dyn_cast<NameLoc>(op->getLoc());
  return named ? named.getName().getValue() : "";
}

/// Whether `value` is the same in all of `forall`, which can assign to no whole scalar.
bool isInvariant(Operation *forall, Value value) {
  if (!forall->isAncestor(value.getParentBlock()->getParentOp()))
    return true;
  Operation *op = value.getDefiningOp();
  auto load = dyn_cast_or_null<fir::LoadOp>(op);
  const bool readsVariable = load && load.getMemref().getDefiningOp<hlfir::DeclareOp>();
  return op && op->getNumRegions() == 0 && (readsVariable || isMemoryEffectFree(op)) &&
         llvm::all_of(op->getOperands(), [&](Value used) { return isInvariant(forall, used); });
}

/// Whether evaluating one element of a side costs no more than its share of the whole.
bool isElementwise(Region &side) {
  return llvm::all_of(side.front(), [](Operation &op) {
    return isa<hlfir::ElementalOp, hlfir::YieldOp, fir::LoadOp>(op) ||
           (op.getNumRegions() == 0 && isMemoryEffectFree(&op));
  });
}

/// Makes an assignment to a section in a FORALL one to an element, in further FORALL constructs.
void assignByElements(hlfir::RegionAssignOp assignment) {
  Operation *outermost = assignment;
  while (isa<hlfir::ForallOp, hlfir::ForallMaskOp>(outermost->getParentOp()))
    outermost = outermost->getParentOp();
  auto left = dyn_cast<hlfir::YieldOp>(assignment.getLhsRegion().front().back());
  auto section = left ? left.getEntity().getDefiningOp<hlfir::DesignateOp>() : nullptr;
  auto shape =
      section && section.getShape() ? section.getShape().getDefiningOp<fir::ShapeOp>() : nullptr;
  if (outermost == assignment || !shape || !assignment.getUserDefinedAssignment().empty() ||
      !fir::isa_trivial(hlfir::Entity(section.getResult()).getFortranElementType()) ||
      !isElementwise(assignment.getRhsRegion()) || !isElementwise(assignment.getLhsRegion()) ||
      !isInvariant(outermost, shape))
    return;

  const mlir::Location loc = assignment.getLoc();
  fir::FirOpBuilder outside = builderBefore(outermost);
  const Type counter = outside.getI64Type();
  const Value one = outside.createIntegerConstant(loc, counter, 1);
  IRMapping copies;
  SmallVector<Value> indices;
  for (const Value extent : llvm::reverse(shape.getExtents())) {
    const Value last = outside.createConvert(
        loc, counter, copyComputation(outside, extent, copies, [&](Operation *op) {
          return outermost->isAncestor(op);
        }));
    fir::FirOpBuilder builder = builderBefore(assignment);
    auto loop = hlfir::ForallOp::create(builder, loc);
    tag(loop, elementTag);
    for (auto [region, bound] :
         {std::pair{&loop.getLbRegion(), one}, std::pair{&loop.getUbRegion(), last}}) {
      builder.createBlock(region);
      hlfir::YieldOp::create(builder, loc, bound);
    }
    Block *body = builder.createBlock(&loop.getBody(), {}, counter, loc);
    assignment->moveBefore(fir::FirEndOp::create(builder, loc));
    indices.insert(indices.begin(), body->getArgument(0));
  }
  for (Region *side : {&assignment.getRhsRegion(), &assignment.getLhsRegion()}) {
    auto yield = cast<hlfir::YieldOp>(side->front().back());
    fir::FirOpBuilder builder = builderBefore(yield);
    const auto positions = llvm::map_to_vector(indices, [&](Value index) {
      return builder.createConvert(loc, builder.getIndexType(), index);
    });
    const hlfir::Entity whole(yield.getEntity());
    yield.getEntityMutable().set(side == &assignment.getLhsRegion()
                                     ? hlfir::getElementAt(loc, builder, whole, positions)
                                     : hlfir::loadElementAt(loc, builder, whole, positions));
  }
}

template <typename Code>
bool holds(Code &&code, llvm::function_ref<bool(Operation *)> wanted) {
  return code
      .walk([&](Operation *op) {
        return wanted(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether `op` gives an array expression that has to be computed whole.
bool cannotBeInlined(Operation *op) {
  auto expression = dyn_cast<hlfir::ElementalOp>(op);
  if (!expression)
    return llvm::any_of(op->getResultTypes(), llvm::IsaPred<hlfir::ExprType>);
  return expression.isOrdered() || llvm::any_of(op->getUsers(), [](Operation *user) {
           return !isa<hlfir::YieldOp, hlfir::DestroyOp>(user) &&
                  !(isa<hlfir::ApplyOp>(user) && isa<hlfir::ElementalOp>(user->getParentOp()));
         });
}

/// The element of a side of a WHERE, computed here and nowhere else.
Value elementOf(fir::FirOpBuilder &builder, mlir::Location loc, Value side, ValueRange indices) {
  auto expression = side.getDefiningOp<hlfir::ElementalOp>();
  if (!expression)
    return hlfir::loadElementAt(loc, builder, hlfir::Entity(side), indices);
  IRMapping copies;
  return hlfir::inlineElementalOp(loc, builder, expression, indices, copies,
                                  [](hlfir::ElementalOp) { return true; });
}

/// Flang saves the mask of `where (a < 0) a = 0`, though no element depends on another. It compares
/// subscripts only in plain assignments, so this makes one that keeps the other elements' values.
void assignToAll(hlfir::WhereOp where) {
  Block &body = where.getBody().front();
  auto assignment = dyn_cast<hlfir::RegionAssignOp>(body.front());
  if (!assignment || !isa<fir::FirEndOp>(assignment->getNextNode()) ||
      !assignment.getUserDefinedAssignment().empty() ||
      isa<hlfir::OrderedAssignmentTreeOpInterface>(where->getParentOp()))
    return;
  const std::array sides{&where.getMaskRegion(), &assignment.getRhsRegion(),
                         &assignment.getLhsRegion()};
  if (!llvm::all_of(sides, [](Region *side) { return isElementwise(*side); }))
    return;
  const auto yieldOf = [](Region *side) { return cast<hlfir::YieldOp>(side->front().back()); };
  const hlfir::Entity target(yieldOf(sides[2]).getEntity());
  const Type type = target.getFortranElementType();
  const auto readsTarget = [&](Operation *op) {
    return isa<hlfir::DesignateOp>(op) && declarationOf(op->getOperand(0)) == declarationOf(target);
  };
  if (!fir::isa_trivial(type) || holds(*where, cannotBeInlined) ||
      !(holds(*sides[0], readsTarget) || holds(*sides[1], readsTarget)))
    return;

  SmallVector<hlfir::ElementalOp> originals;
  for (Region *side : sides)
    for (Operation &op : llvm::make_early_inc_range(side->front().without_terminator())) {
      op.moveBefore(where);
      if (auto expression = dyn_cast<hlfir::ElementalOp>(op))
        originals.push_back(expression);
    }
  fir::FirOpBuilder builder = builderBefore(where);
  const mlir::Location loc = assignment.getLoc();
  const auto choose = [&](mlir::Location, fir::FirOpBuilder &inner, ValueRange indices) {
    const auto yield = [&](Value side) {
      fir::ResultOp::create(inner, loc,
                            inner.createConvert(loc, type, elementOf(inner, loc, side, indices)));
    };
    const Value mask = elementOf(inner, loc, yieldOf(sides[0]).getEntity(), indices);
    return hlfir::Entity(
        inner.genIfOp(loc, {type}, inner.createConvert(loc, inner.getI1Type(), mask), true)
            .genThen([&] { yield(yieldOf(sides[1]).getEntity()); })
            .genElse([&] { yield(target); })
            .getResults()[0]);
  };
  const Value merged = hlfir::genElementalOp(
      loc, builder, type, hlfir::genShape(loc, builder, target), {}, choose, true);
  hlfir::AssignOp::create(builder, loc, merged, target);
  hlfir::DestroyOp::create(builder, loc, merged);
  where.erase();
  for (hlfir::ElementalOp expression : llvm::reverse(originals))
    expression.erase();
}

/// Flang would save the values of `forall (i = 1:n) a(i) = a(i) + 1`, since it compares variables
/// and not subscripts. So loads of the very element that is assigned are hidden from it, as casts.
void hideOwnElement(hlfir::ForallOp forall) {
  SmallVector<hlfir::RegionAssignOp> assignments;
  forall.walk([&](hlfir::RegionAssignOp assignment) { assignments.push_back(assignment); });
  if (assignments.size() != 1 || forall->getParentOfType<hlfir::ForallOp>() ||
      !assignments.front().getUserDefinedAssignment().empty())
    return;
  auto left = dyn_cast<hlfir::YieldOp>(assignments.front().getLhsRegion().front().back());
  if (!left || !fir::isa_trivial(fir::unwrapRefType(left.getEntity().getType())))
    return;
  forall.walk([&](fir::LoadOp load) {
    if (!sameExpression(load.getMemref(), left.getEntity()))
      return;
    fir::FirOpBuilder builder = builderBefore(load);
    auto hidden = UnrealizedConversionCastOp::create(builder, load.getLoc(), load.getType(),
                                                     load.getMemref());
    load.replaceAllUsesWith(hidden.getResult(0));
    load.erase();
  });
}

void restoreLoad(UnrealizedConversionCastOp hidden) {
  fir::FirOpBuilder builder = builderBefore(hidden);
  hidden.replaceAllUsesWith(fir::LoadOp::create(builder, hidden.getLoc(), hidden.getOperand(0)));
  hidden.erase();
}

/// Replaces the count by which `element` picks a saved value with the rank of its iteration.
void placeByIndices(hlfir::DesignateOp element) {
  auto saved = element.getMemref().getDefiningOp<hlfir::DeclareOp>();
  if (!saved || element.getIndices().size() != 1 ||
      !llvm::is_contained({".tmp.forall", ".tmp.where"}, saved.getUniqName().getValue()) ||
      !element.getIndices().front().getDefiningOp<fir::LoadOp>())
    return;
  SmallVector<fir::DoLoopOp> loops;
  for (Operation *op = element->getParentOp(); op != saved->getParentOp(); op = op->getParentOp())
    if (auto loop = dyn_cast<fir::DoLoopOp>(op))
      loops.insert(loops.begin(), loop);
  // The first index of a FORALL is the outermost, and most often the first subscript.
  if (!loops.empty() && tagOf(loops.back()) == indexTag)
    std::reverse(loops.begin(), loops.end());
  fir::FirOpBuilder builder = builderBefore(element);
  const mlir::Location loc = element.getLoc();
  const auto exact = arith::IntegerOverflowFlags::nsw;
  Value rank = indexConstant(builder, loc, 0);
  for (fir::DoLoopOp loop : loops) {
    const Value trips = builder.genExtentFromTriplet(
        loc, loop.getLowerBound(), loop.getUpperBound(), loop.getStep(), builder.getIndexType());
    const Value past = builder.createOrFold<arith::DivSIOp>(
        loc,
        arith::SubIOp::create(builder, loc, loop.getInductionVar(), loop.getLowerBound(), exact),
        loop.getStep());
    rank = arith::AddIOp::create(
        builder, loc, arith::MulIOp::create(builder, loc, rank, trips, exact), past, exact);
  }
  element.getIndicesMutable()[0].set(
      arith::AddIOp::create(builder, loc, rank, indexConstant(builder, loc, 1), exact));
}

/// An index always fits its type, which the middle end must know to follow subscripts.
void narrowExactly(fir::DoLoopOp loop) {
  for (Operation *user : llvm::make_early_inc_range(loop.getInductionVar().getUsers())) {
    auto conversion = dyn_cast<fir::ConvertOp>(user);
    const auto type = conversion ? dyn_cast<IntegerType>(conversion.getType()) : nullptr;
    if (!type || type.getWidth() >= 64 || !type.isSignless())
      continue;
    fir::FirOpBuilder builder = builderBefore(user);
    auto narrow = arith::TruncIOp::create(
        builder, user->getLoc(), type,
        builder.createConvert(user->getLoc(), builder.getI64Type(), loop.getInductionVar()));
    narrow.setOverflowFlags(arith::IntegerOverflowFlags::nsw);
    conversion.replaceAllUsesWith(narrow.getResult());
    conversion.erase();
  }
}

/// Flang would compute an expression of which only the shape was wanted.
void dropIfUnread(hlfir::DestroyOp release) {
  auto expression = release.getExpr().getDefiningOp<hlfir::ElementalOp>();
  if (expression && expression->hasOneUse() && !expression.isOrdered()) {
    release.erase();
    expression.erase();
  }
}

bool usesLibraryStack(fir::DoLoopOp loop) {
  return holds(*loop, [](Operation *op) {
    const StringRef name = isa<fir::CallOp>(op) ? calleeOf(cast<fir::CallOp>(op)) : "";
    return name.starts_with("_FortranAPush") || name == "_FortranAValueAt" ||
           name == "_FortranADescriptorAt";
  });
}

/// The operations of `kernels` constructs that are in no loop with a directive.
SmallVector<Operation *> freeInKernels(Unit &unit) {
  llvm::SetVector<Operation *> free;
  for (const Marker *marker : unit.findMarkers()) {
    if (marker->directive.kind == Directive::Kind::Kernels)
      free.insert_range(bodyOf(*marker).operations);
    else if (marker->directive.kind == Directive::Kind::Loop)
      free.set_subtract(bodyOf(*marker).operations);
  }
  return {free.begin(), free.end()};
}

/// Fortran lets no two iterations store to one element. Only `kernels` is told so, since in
/// `parallel` that would also share the loop among the gangs.
void declareIndependent(Unit &unit) {
  for (Operation *op : freeInKernels(unit)) {
    auto loop = dyn_cast<fir::DoLoopOp>(op);
    if (!loop || tagOf(loop).empty() || usesLibraryStack(loop))
      continue;
    fir::FirOpBuilder builder = builderBefore(loop);
    Marker &marker = unit.emit(builder, loop.getLoc(), Directive::Kind::Loop);
    marker.directive.loop.order = LoopClauses::Order::Independent;
    builder.setInsertionPointAfter(loop);
    unit.emitEnd(builder, loop.getLoc(), marker);
  }
}

} // namespace

void prepareOrderedAssignments(Unit &unit) {
  for (Operation *where :
       llvm::filter_to_vector(freeInKernels(unit), llvm::IsaPred<hlfir::WhereOp>))
    assignToAll(cast<hlfir::WhereOp>(where));
  for (Operation *op : reachableOperations(unit)) {
    if (isa<hlfir::ForallOp>(op))
      tag(op, indexTag);
    auto assignment = dyn_cast<hlfir::RegionAssignOp>(op);
    if (!assignment)
      continue;
    if (assignment.getUserDefinedAssignment().empty() &&
        isa<hlfir::ElementalAddrOp>(assignment.getLhsRegion().front().back()))
      tag(op, elementTag);
    assignByElements(assignment);
  }
}

void lowerOrderedAssignments(Unit &unit, llvm::function_ref<void()> makeLoops) {
  for (Operation *forall :
       llvm::filter_to_vector(reachableOperations(unit), llvm::IsaPred<hlfir::ForallOp>))
    hideOwnElement(cast<hlfir::ForallOp>(forall));
  makeLoops();
  unit.module.walk(restoreLoad);
  unit.module.walk(dropIfUnread);
  for (Operation *op : reachableOperations(unit))
    if (auto element = dyn_cast<hlfir::DesignateOp>(op))
      placeByIndices(element);
  SmallVector<fir::DoLoopOp> loops;
  for (Operation *op : reachableOperations(unit))
    if (auto loop = dyn_cast<fir::DoLoopOp>(op))
      loops.push_back(loop);
  llvm::for_each(loops, narrowExactly);
  declareIndependent(unit);
  unit.module.walk([](Operation *op) {
    if (llvm::is_contained({indexTag, elementTag}, tagOf(op)))
      op->setLoc(cast<NameLoc>(op->getLoc()).getChildLoc());
  });
}

} // namespace gangway::fortran
