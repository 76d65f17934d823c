// What happens as variables come and go: where they are kept, their values, and the device's
// copies of them.
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/ir/Items.h"
#include "frontend/fortran/ir/Steps.h"
#include "frontend/fortran/ir/Types.h"

#include <flang/Optimizer/Builder/MutableBox.h>
#include <flang/Optimizer/Support/InternalNames.h>
#include <flang/Optimizer/Transforms/MemoryUtils.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

/// LLVM handles each element of a loaded value by itself, which is too slow for large ones.
bool isSmall(Unit &unit, Type type) {
  constexpr std::uint64_t mostBytes = 256;
  return bytesOf(unit.module, type) <= mostBytes;
}

// ---- Default initialisation ----

/// Gives a variable of derived type the values that its type declares.
void initialise(Unit &unit, fir::FirOpBuilder &builder, mlir::Location loc, hlfir::Entity object) {
  const OpBuilder::InsertionGuard guard(builder);
  if (object.isArray()) {
    const hlfir::LoopNest nest =
        hlfir::genLoopNest(loc, builder, hlfir::genShape(loc, builder, object));
    builder.setInsertionPointToStart(nest.body);
    object = hlfir::getElementAt(loc, builder, object, nest.oneBasedIndices);
  }
  auto record = cast<fir::RecordType>(object.getFortranElementType());
  const Value address = hlfir::genVariableRawAddress(loc, builder, object);
  for (const auto &[name, type] : record.getTypeList()) {
    const Value field = fir::FieldIndexOp::create(
        builder, loc, fir::FieldType::get(builder.getContext()), name, record, ValueRange{});
    const Value member =
        fir::CoordinateOp::create(builder, loc, builder.getRefType(type), address, field);
    auto value = unit.module.lookupSymbol<fir::GlobalOp>(
        fir::NameUniquer::getComponentInitName(record.getName(), name));
    if (isa<fir::BaseBoxType>(type)) {
      fir::StoreOp::create(builder, loc, fir::factory::createUnallocatedBox(builder, loc, type, {}),
                           member);
    } else if (value) {
      const Value source =
          fir::AddrOfOp::create(builder, loc, value.resultType(), value.getSymbol());
      const Value typed = builder.createConvert(loc, member.getType(), source);
      if (isSmall(unit, type))
        fir::StoreOp::create(builder, loc, fir::LoadOp::create(builder, loc, typed), member);
      else
        fir::CopyOp::create(builder, loc, typed, member, true);
    } else if (isa<fir::RecordType>(fir::unwrapSequenceType(type))) {
      initialise(unit, builder, loc, hlfir::Entity(member));
    }
  }
}

bool pointsSomewhere(Operation *initialValue) {
  return initialValue &&
         initialValue->walk([](fir::AddrOfOp) { return WalkResult::interrupt(); }).wasInterrupted();
}

/// Whether all that a type's variables start with is known here, and is no pointer's target.
bool hasPlainInitialisation(Unit &unit, Type type) {
  auto record = dyn_cast<fir::RecordType>(fir::unwrapSequenceType(type));
  if (!record)
    return !isa<fir::BoxProcType>(type);
  auto info = unit.module.lookupSymbol<fir::GlobalOp>(
      fir::NameUniquer::getTypeDescriptorName(record.getName()));
  return info && info.isInitialized() && record.getNumLenParams() == 0 &&
         llvm::all_of(record.getTypeList(), [&](const auto &member) {
           return isa<fir::BaseBoxType>(member.second)
                      ? !pointsSomewhere(unit.module.lookupSymbol(
                            fir::NameUniquer::getComponentInitName(record.getName(), member.first)))
                      : hasPlainInitialisation(unit, member.second);
         });
}

// ---- Assignment ----

/// Whether assigning a value of `type` does nothing but copy its bytes.
bool isPlainData(Unit &unit, Type type) {
  if (isa<fir::BaseBoxType>(type))
    return fir::isPointerType(type);
  auto record = dyn_cast<fir::RecordType>(fir::unwrapSequenceType(type));
  return !record || (record.getNumLenParams() == 0 &&
                     !unit.typesWithHooks.contains(plainName(record.getName())) &&
                     llvm::all_of(record.getTypeList(), [&](const auto &member) {
                       return isPlainData(unit, member.second);
                     }));
}

/// Whether an object of `type` may own, at any depth, one of the type `wanted`.
bool mayOwn(Type type, Type wanted, SmallPtrSetImpl<Type> &seen) {
  auto record = dyn_cast<fir::RecordType>(type);
  return record && seen.insert(type).second &&
         llvm::any_of(llvm::make_second_range(record.getTypeList()), [&](Type part) {
           const Type element = hlfir::getFortranElementType(part);
           return !fir::isPointerType(part) &&
                  (isa<fir::ClassType>(part) || element == wanted || mayOwn(element, wanted, seen));
         });
}

/// Whether the value may lie in an allocatable component of the variable, as in `a = a%next`.
bool mayOwnValue(hlfir::AssignOp assignment) {
  const hlfir::Entity target(assignment.getLhs());
  const hlfir::Entity source(assignment.getRhs());
  SmallPtrSet<Type, 8> seen;
  if (!source.isVariable() || !isa<fir::RecordType>(target.getFortranElementType()) ||
      !(target.isPolymorphic() ||
        mayOwn(target.getFortranElementType(), source.getFortranElementType(), seen)))
    return false;
  // This goes through associate names too.
  const auto rootOf = [](Value value, bool &isPointed, bool &isOwned) {
    for (Operation *op; (op = value.getDefiningOp()) && (isView(op) || isa<hlfir::DeclareOp>(op));
         value = op->getOperand(0)) {
      isPointed |= fir::isPointerType(value.getType());
      isOwned |= isa<hlfir::DesignateOp>(op) && fir::isAllocatableType(value.getType());
    }
    return value;
  };
  bool isPointed = false, isOwned = false, isTargetOwned = false;
  const bool isSame =
      rootOf(source, isPointed, isOwned) == rootOf(target, isPointed, isTargetOwned);
  return isPointed || (isSame && isOwned);
}

// ---- Copies on the device ----

std::vector<fir::AddrOfOp> commonBlocksUsedBy(ArrayRef<Operation *> operations) {
  std::vector<fir::AddrOfOp> blocks;
  for (Operation *op : operations)
    for (const Value operand : op->getOperands()) {
      auto member = operand.getDefiningOp<hlfir::DeclareOp>();
      auto block = member && member.getStorage()
                       ? member.getStorage().getDefiningOp<fir::AddrOfOp>()
                       : nullptr;
      // Equivalenced variables have such storage too, under a name that Flang makes up.
      if (block && !block.getSymbol().getRootReference().getValue().starts_with("_Q") &&
          llvm::none_of(
              blocks, [&](fir::AddrOfOp known) { return known.getSymbol() == block.getSymbol(); }))
        blocks.push_back(block);
    }
  return blocks;
}

/// The allocatable under `declare create` that `address` is the descriptor of, or null.
hlfir::DeclareOp declaredAllocatable(Unit &unit, Value address) {
  auto variable = withoutConversions(address).getDefiningOp<hlfir::DeclareOp>();
  return variable && unit.followedAllocatables.contains(variable.getUniqName().str()) ? variable
                                                                                      : nullptr;
}

void followAssignment(Unit &unit, hlfir::AssignOp assignment) {
  const hlfir::DeclareOp variable = declaredAllocatable(unit, assignment.getLhs());
  if (!variable || !assignment.getRealloc())
    return;
  const Value moves = needsAllocation(assignment);
  for (const bool allocated : {false, true}) {
    fir::FirOpBuilder builder = allocated ? builderAfter(assignment) : builderBefore(assignment);
    Marker &marker = followAllocation(unit, builder, assignment.getLoc(), variable, allocated);
    marker.directive.condition = marker.add(moves);
  }
}

/// The data keeps its address, and so keeps its device copy if it stays under `declare create`.
void followMove(Unit &unit, fir::CallOp call) {
  const hlfir::DeclareOp to = declaredAllocatable(unit, call.getOperand(0));
  const hlfir::DeclareOp from = declaredAllocatable(unit, call.getOperand(1));
  fir::FirOpBuilder before = builderBefore(call);
  fir::FirOpBuilder after = builderAfter(call);
  if (to) {
    followAllocation(unit, before, call.getLoc(), to, false);
    followAllocation(unit, after, call.getLoc(), to, true);
  }
  if (from)
    followAllocation(unit, before, call.getLoc(), from, false).directive.clauses.front().kind =
        to ? Clause::Kind::Detach : Clause::Kind::Delete;
}

} // namespace

Marker &followAllocation(Unit &unit, fir::FirOpBuilder &builder, mlir::Location loc,
                         hlfir::DeclareOp variable, bool allocated) {
  Marker &marker =
      unit.emit(builder, loc, allocated ? Directive::Kind::EnterData : Directive::Kind::ExitData);
  marker.directive.finalize = !allocated;
  Clause clause;
  clause.kind = allocated ? Clause::Kind::Create : Clause::Kind::Delete;
  clause.text = plainName(variable.getUniqName());
  addClause(unit, marker, clause, {variable, variable.getBase(), {}});
  return marker;
}

void copySharedCommonBlocks(Unit &unit) {
  for (Marker *marker : unit.findMarkers()) {
    if (!marker->directive.isCompute())
      continue;
    const Body body = bodyOf(*marker);
    const std::vector<fir::AddrOfOp> own = commonBlocksUsedBy(body.operations);
    if (own.empty())
      continue;
    const std::vector<Operation *> all = withCallees(unit, body.operations);
    const std::vector<fir::AddrOfOp> others =
        commonBlocksUsedBy(ArrayRef(all).drop_front(body.operations.size()));
    for (fir::AddrOfOp block : own) {
      const std::string symbol = block.getSymbol().getRootReference().str();
      if (unit.residents.contains(symbol) || llvm::none_of(others, [&](fir::AddrOfOp other) {
            return other.getSymbol() == block.getSymbol();
          }))
        continue;
      fir::FirOpBuilder builder = marker->builder();
      Clause clause;
      clause.text = "/" + StringRef(symbol).drop_back(unit.underscoring ? 1 : 0).str() + "/";
      clause.isCommonBlock = true;
      clause.base = marker->add(builder.clone(*block)->getResult(0));
      const std::uint64_t bytes = bytesOf(unit.module, fir::unwrapRefType(block.getType()));
      clause.elementBytes =
          marker->add(indexConstant(builder, block.getLoc(), static_cast<std::int64_t>(bytes)));
      marker->directive.clauses.push_back(std::move(clause));
    }
  }
}

void noteBlockVariables(Unit &unit) {
  for (Marker *marker : unit.findMarkers()) {
    if (!marker->directive.isOpenMp || !marker->directive.isCompute())
      continue;
    const Body body = bodyOf(*marker);
    const bool forks = llvm::any_of(body.operations, [&](Operation *op) {
      const Marker *inner = unit.markerOf(op);
      return inner && inner->directive.loop.role.forks && !inner->directive.combined;
    });
    for (Operation *op : body.operations)
      if (auto variable = dyn_cast<hlfir::DeclareOp>(op);
          forks && variable && variable.getMemref().getDefiningOp<fir::AllocaOp>() &&
          variable.getUniqName().getValue().starts_with("_Q")) {
        // A descriptor is set before it is declared.
        fir::FirOpBuilder builder = builderBefore(op);
        if (!hlfir::Entity(variable.getBase()).isMutableBox())
          callNamed(
              builder, op->getLoc(), blockVariableNote,
              builder.createConvert(op->getLoc(), addressType(builder), variable.getMemref()));
      }
  }
}

void followLifetimes(Unit &unit) {
  const llvm::DenseSet<Operation *> onDevice(llvm::from_range, reachableOperations(unit));
  for (Operation *op : hostOperations(unit)) {
    if (onDevice.contains(op))
      continue;
    if (auto assignment = dyn_cast<hlfir::AssignOp>(op))
      followAssignment(unit, assignment);
    else if (auto call = dyn_cast<fir::CallOp>(op); call && calleeOf(call) == "_FortranAMoveAlloc")
      followMove(unit, call);
  }
}

void inlineInitialisation(Unit &unit) {
  for (Operation *op : portableOperations(unit)) {
    auto call = dyn_cast<fir::CallOp>(op);
    if (!call || calleeOf(call) != "_FortranAInitialize")
      continue;
    const hlfir::Entity object(withoutConversions(call.getOperand(0)));
    if (object.isPolymorphic() || object.isAssumedRank() ||
        !hasPlainInitialisation(unit, object.getFortranElementType()))
      continue;
    fir::FirOpBuilder builder = builderBefore(call);
    initialise(unit, builder, call.getLoc(),
               hlfir::derefPointersAndAllocatables(call.getLoc(), builder, object));
    call.erase();
  }
}

void copyOwnedValues(Unit &unit) {
  unit.module.walk([](hlfir::AssignOp assignment) {
    if (!mayOwnValue(assignment))
      return;
    fir::FirOpBuilder builder = builderBefore(assignment);
    const Value copy = hlfir::AsExprOp::create(builder, assignment.getLoc(), assignment.getRhs());
    assignment.getRhsMutable().assign(copy);
    builder.setInsertionPointAfter(assignment);
    hlfir::DestroyOp::create(builder, assignment.getLoc(), copy);
  });
}

void copyPlainRecords(Unit &unit) {
  for (Operation *op : portableOperations(unit)) {
    auto assignment = dyn_cast<hlfir::AssignOp>(op);
    if (!assignment || assignment.getRealloc())
      continue;
    const hlfir::Entity source(assignment.getRhs());
    const hlfir::Entity target(assignment.getLhs());
    const Type type = target.getElementOrSequenceType();
    if (!isa<fir::RecordType>(type) || target.isPolymorphic() || !source.isVariable() ||
        !isPlainData(unit, type))
      continue;
    fir::FirOpBuilder builder = builderBefore(op);
    const mlir::Location loc = op->getLoc();
    const auto addressOf = [&](hlfir::Entity variable) {
      return builder.createConvertWithVolatileCast(
          loc, builder.getRefType(type), hlfir::genVariableRawAddress(loc, builder, variable));
    };
    fir::CopyOp::create(builder, loc, addressOf(source), addressOf(target));
    assignment.erase();
  }
}

void alignCopies(Unit &unit) {
  for (Operation *op : portableOperations(unit)) {
    auto copy = dyn_cast<fir::CopyOp>(op);
    if (!copy || !isSmall(unit, fir::unwrapRefType(copy.getSource().getType())))
      continue;
    fir::FirOpBuilder builder = builderBefore(op);
    fir::StoreOp::create(builder, op->getLoc(),
                         fir::LoadOp::create(builder, op->getLoc(), copy.getSource()),
                         copy.getDestination());
    copy.erase();
  }
}

void settleUnsetScalars(Unit &unit) {
  unit.module.walk([&](hlfir::DeclareOp variable) {
    auto storage = variable.getMemref().getDefiningOp<fir::AllocaOp>();
    if (!storage || !storage->hasOneUse() || !fir::isa_trivial(storage.getInType()) ||
        variable->use_empty() || variable.getFortranAttrs() || variable.getDataAttr() ||
        !variable.getUniqName().getValue().starts_with("_Q") ||
        !llvm::all_of(variable->getUsers(), llvm::IsaPred<fir::LoadOp>))
      return;
    const std::string name = plainName(variable.getUniqName());
    if (name == routineNameOf(variable)) // Flang warns of a result that is never set.
      return;
    unit.diagnostics.warning(unit.locate((*variable->user_begin())->getLoc()),
                             "'" + name +
                                 "' is read but never set, and is taken as zero; "
                                 "give it a value, or check its spelling");
    fir::FirOpBuilder builder = builderAfter(variable);
    const mlir::Location loc = variable.getLoc();
    fir::StoreOp::create(builder, loc,
                         fir::factory::createZeroValue(builder, loc, storage.getInType()),
                         variable.getBase());
  });
}

void moveAutomaticArraysToHeap(Unit &unit) {
  if (unit.arraysOnStack)
    return;
  const llvm::DenseSet<Operation *> kept(llvm::from_range, reachableOperations(unit));
  const auto isAutomatic = [&](fir::AllocaOp array) {
    return !array.getShape().empty() && !array.getPinned() && !kept.contains(array);
  };
  const auto allocate = [](OpBuilder &builder, fir::AllocaOp array, bool /*dominates*/) -> Value {
    return fir::AllocMemOp::create(builder, array.getLoc(), array.getInType(),
                                   array.getUniqName().value_or(""), array.getTypeparams(),
                                   array.getShape());
  };
  const auto release = [](mlir::Location loc, OpBuilder &builder, Value memory) {
    fir::FreeMemOp::create(builder, loc, memory);
  };
  IRRewriter rewriter(unit.module.getContext());
  for (auto function : unit.module.getOps<func::FuncOp>())
    if (!function.isDeclaration())
      fir::replaceAllocas(rewriter, function, isAutomatic, allocate, release);
}

} // namespace gangway::fortran
