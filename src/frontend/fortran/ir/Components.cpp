// Makes a variable of each allocatable or pointer component that a compute construct uses.
//
// `x%a` is then treated as a plain allocatable is: the host reads its descriptor, its data is found
// or copied unasked, and its subscripts are analysed. That needs one component for the whole
// construct, so `x(i)%a` with a changing `i` is still reached through the device's copy of `x`.
#include "frontend/fortran/ir/Items.h"
#include "frontend/fortran/ir/Steps.h"
#include "frontend/fortran/ir/Types.h"

#include <flang/Optimizer/Builder/MutableBox.h>
#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

using Flags = fir::FortranVariableFlagsEnum;
using Names = llvm::DenseSet<StringAttr>;

bool isDescriptorComponent(Operation *op) {
  auto part = dyn_cast_or_null<hlfir::DesignateOp>(op);
  return part && part.getComponent() && hlfir::Entity(part.getResult()).isMutableBox();
}

/// The components that device code may point elsewhere, behind the host's back.
Names componentsSetByDevice(Unit &unit) {
  Names names;
  for (Operation *op : reachableOperations(unit))
    if (isDescriptorComponent(op) && !llvm::all_of(op->getUsers(), [&](Operation *user) {
          return isa<fir::LoadOp>(user) || unit.markerOf(user);
        }))
      names.insert(cast<hlfir::DesignateOp>(op).getComponentAttr());
  return names;
}

class Lifter {
public:
  Lifter(Unit &unit, Marker &marker, const Names &setByDevice)
      : unit(unit), marker(marker), setByDevice(setByDevice), body(bodyOf(marker)),
        builder(marker.builder()), loc(marker.call.getLoc()) {}

  void run() {
    SmallVector<hlfir::DesignateOp> components;
    for (Operation *op : body.operations)
      if (isDescriptorComponent(op) && isFixed(op->getResult(0)))
        components.push_back(cast<hlfir::DesignateOp>(op));
    SmallVector<std::pair<hlfir::DesignateOp, Value>> replacements;
    for (hlfir::DesignateOp component : components)
      replacements.emplace_back(component, variableFor(component).getBase());
    for (auto [component, variable] : replacements) {
      component.replaceAllUsesWith(variable);
      component.erase();
    }
    if (replacements.empty())
      return;
    body = bodyOf(marker);
    for (Operation *op : llvm::reverse(body.operations))
      if (isa<fir::LoadOp, hlfir::DesignateOp, fir::BoxAddrOp>(op) && op->use_empty())
        op->erase();
  }

private:
  SmallVector<Operation *> usersInside(Value value) const {
    SmallVector<Operation *> users;
    llvm::copy_if(value.getUsers(), std::back_inserter(users),
                  [&](Operation *user) { return body.members.contains(user); });
    return users;
  }

  /// Whether the construct does nothing with `object` but select and read its parts.
  [[nodiscard]] bool isOnlyTakenApart(Value object) const {
    const hlfir::Entity entity(object);
    if (!entity.isMutableBox() &&
        !fir::isRecordWithDescriptorMember(entity.getFortranElementType()))
      return true;
    return llvm::all_of(usersInside(object), [&](Operation *user) {
      return isa<fir::BoxDimsOp, fir::IsPresentOp>(user) ||
             (isa<hlfir::DesignateOp, fir::LoadOp, fir::BoxAddrOp>(user) &&
              isOnlyTakenApart(user->getResult(0)));
    });
  }

  [[nodiscard]] bool hasPrivateParts(hlfir::DeclareOp root) const {
    const auto privatises = [&](const Marker *each) {
      return each && llvm::any_of(each->directive.clauses, [&](const Clause &clause) {
               return (clause.privatises() || clause.kind == Clause::Kind::DevicePtr) &&
                      clause.variable && each->declarations[*clause.variable] == root;
             });
    };
    return privatises(&marker) || llvm::any_of(body.operations, [&](Operation *op) {
             return privatises(unit.markerOf(op));
           });
  }

  [[nodiscard]] bool isFixedRoot(hlfir::DeclareOp root) {
    const auto [known, isNew] = roots.try_emplace(root, false);
    if (isNew)
      known->second =
          !body.members.contains(root) && !root.getDataAttr() && !hasPrivateParts(root) &&
          llvm::all_of(root.getResults(), [&](Value each) { return isOnlyTakenApart(each); });
    return known->second;
  }

  [[nodiscard]] bool isSeenByCallees(hlfir::DeclareOp variable) const {
    return (isa_and_nonnull<fir::AddrOfOp, fir::ConvertOp>(variable.getMemref().getDefiningOp()) ||
            hasFlag(variable, Flags::internal_assoc | Flags::host_assoc)) &&
           llvm::any_of(body.operations, [](Operation *op) {
             auto call = dyn_cast<fir::CallOp>(op);
             return call && calleeOf(call).starts_with("_Q");
           });
  }

  /// Whether an associate name stands for some part of `root`.
  static bool isSelector(hlfir::DeclareOp root) {
    bool found = false;
    root->getParentOp()->walk([&](hlfir::DeclareOp name) {
      found |= name.getUniqName().getValue().starts_with("_Q") &&
               declarationOf(name.getMemref()) == root;
    });
    return found;
  }

  /// Whether the host's value of a scalar is the one that all of the construct sees.
  [[nodiscard]] bool isFixedScalar(hlfir::DeclareOp scalar) const {
    auto global = scalar.getMemref().getDefiningOp<fir::AddrOfOp>();
    if (body.members.contains(scalar) || scalar.getDataAttr() ||
        hasFlag(scalar, Flags::optional | Flags::target | Flags::fortran_volatile) ||
        (global && unit.residents.contains(global.getSymbol().getRootReference().str())))
      return false;
    const auto isInClause = [&](Operation *user) {
      return isa<fir::ConvertOp>(user) &&
             llvm::any_of(user->getUsers(), [&](Operation *next) { return unit.markerOf(next); });
    };
    return llvm::all_of(usersInside(scalar.getBase()), llvm::IsaPred<fir::LoadOp>) &&
           llvm::none_of(scalar->getUsers(), isInClause) && !isSeenByCallees(scalar);
  }

  [[nodiscard]] bool isFixedNumber(Value value) const {
    Operation *op = value.getDefiningOp();
    if (auto load = dyn_cast_or_null<fir::LoadOp>(op)) {
      auto scalar = load.getMemref().getDefiningOp<hlfir::DeclareOp>();
      return scalar && isFixedScalar(scalar);
    }
    return isa_and_nonnull<arith::ConstantOp, fir::ConvertOp, arith::AddIOp, arith::SubIOp>(op) &&
           llvm::all_of(op->getOperands(), [&](Value used) { return isFixedNumber(used); });
  }

  bool isFixed(Value object) {
    Operation *op = object.getDefiningOp();
    if (auto root = dyn_cast_or_null<hlfir::DeclareOp>(op))
      return isFixedRoot(root);
    if (auto part = dyn_cast_or_null<hlfir::DesignateOp>(op)) {
      const auto parent =
          dyn_cast<fir::RecordType>(hlfir::getFortranElementType(part.getMemref().getType()));
      if (!parent || llvm::is_contained(part.getIsTriplet(), true) ||
          setByDevice.contains(part.getComponentAttr()) ||
          (part.getComponent() && unit.components.contains({plainName(parent.getName()),
                                                            part.getComponentAttr().str()})) ||
          !llvm::all_of(part.getIndices(), [&](Value index) { return isFixedNumber(index); }))
        return false;
    }
    return isa_and_nonnull<hlfir::DesignateOp, fir::LoadOp, fir::BoxAddrOp>(op) &&
           isFixed(op->getOperand(0));
  }

  /// One path from a variable, as the host follows it.
  struct Path {
    Value object;
    Value exists; ///< Nothing on the way is absent, unallocated or out of bounds.
    std::string text;
    bool unique = true; ///< No other variable or path can lead to the same data.
  };

  Value copyBefore(Value value) {
    return copyComputation(builder, value, copies,
                           [&](Operation *op) { return body.members.contains(op); });
  }
  void require(Path &path, Value condition) {
    path.exists = builder.createOrFold<arith::AndIOp>(loc, path.exists, condition);
  }
  /// The address of the descriptor, or of a null one where the path does not exist.
  Value safeAddress(const Path &path) {
    if (fir::getIntIfConstant(path.exists))
      return path.object;
    const Type type = fir::unwrapRefType(path.object.getType());
    const Value null = builder.createTemporary(loc, type);
    fir::StoreOp::create(builder, loc, fir::factory::createUnallocatedBox(builder, loc, type, {}),
                         null);
    return arith::SelectOp::create(builder, loc, path.exists, path.object,
                                   builder.createConvert(loc, path.object.getType(), null));
  }

  static std::string textOf(Value subscript) {
    subscript = withoutConversions(subscript);
    if (const auto constant = fir::getIntIfConstant(subscript))
      return std::to_string(*constant);
    Operation *op = subscript.getDefiningOp();
    if (isa<fir::LoadOp>(op))
      return plainName(declarationOf(subscript).getUniqName());
    return textOf(op->getOperand(0)) + (isa<arith::AddIOp>(op) ? "+" : "-") +
           textOf(op->getOperand(1));
  }

  void selectPart(Path &path, hlfir::DesignateOp part) {
    IRMapping operands;
    for (const Value operand : part->getOperands().drop_front())
      operands.map(operand, copyBefore(operand));
    operands.map(part.getMemref(), path.object);
    auto copy = cast<hlfir::DesignateOp>(builder.clone(*part, operands));
    path.object = copy;
    if (part.getComponent())
      path.text += "%" + part.getComponentAttr().str();
    path.unique &= part.getIndices().empty() && !hlfir::Entity(part.getResult()).isPointer();
    for (const auto [dimension, subscript] : llvm::enumerate(copy.getIndices())) {
      path.text += (dimension == 0 ? "(" : ",") + textOf(subscript);
      const auto [lower, extent] = boundsOf(builder, copy, dimension);
      const Value past = arith::SubIOp::create(
          builder, loc, builder.createConvert(loc, lower.getType(), subscript), lower);
      require(path, arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ult, past, extent));
    }
    path.text += part.getIndices().empty() ? "" : ")";
  }

  Path follow(Value object) {
    Operation *op = object.getDefiningOp();
    if (auto root = dyn_cast<hlfir::DeclareOp>(op)) {
      Path path{object, builder.createBool(loc, true), plainName(root.getUniqName()),
                hasStorageToItself(root) && !isSelector(root) && !isSeenByCallees(root)};
      if (hasFlag(root, Flags::optional))
        require(path, fir::IsPresentOp::create(builder, loc, builder.getI1Type(), object));
      return path;
    }
    Path path = follow(op->getOperand(0));
    if (auto part = dyn_cast<hlfir::DesignateOp>(op)) {
      selectPart(path, part);
    } else if (isa<fir::LoadOp>(op)) {
      path.object = fir::LoadOp::create(builder, loc, safeAddress(path));
      require(path,
              builder.genIsNotNullAddr(loc, fir::BoxAddrOp::create(builder, loc, path.object)));
    } else {
      path.object = fir::BoxAddrOp::create(builder, loc, object.getType(), path.object);
    }
    return path;
  }

  hlfir::DeclareOp variableFor(hlfir::DesignateOp component) {
    for (const auto &[known, variable] : lifted)
      if (sameExpression(known, component))
        return variable;
    const Path path = follow(component);
    Value address = safeAddress(path);
    // Flang then takes it for a local allocatable, which overlaps nothing.
    if (path.unique) {
      const Value copy = builder.createTemporary(loc, fir::unwrapRefType(address.getType()));
      fir::StoreOp::create(builder, loc, fir::LoadOp::create(builder, loc, address), copy);
      address = copy;
    }
    Flags flags = component.getFortranAttrs().value_or(Flags::None);
    if (!path.unique || hasFlag(declarationOf(component), Flags::target))
      flags = hlfir::Entity(component.getResult()).isPointer() ? flags : flags | Flags::target;
    auto variable =
        hlfir::DeclareOp::create(builder, loc, address, path.text, nullptr, {}, nullptr, nullptr, 0,
                                 fir::FortranVariableFlagsAttr::get(builder.getContext(), flags));
    variable->setAttr(componentAttribute, builder.getUnitAttr());
    for (Clause &clause : marker.directive.clauses)
      if (clause.member && clause.slot &&
          sameExpression(withoutConversions(marker.call.getOperand(clause.slot.index)),
                         component)) {
        clause.variable = listVariable(unit, marker, variable);
        clause.member = false;
      }
    return lifted.emplace_back(component, variable).second;
  }

  Unit &unit;
  Marker &marker;
  const Names &setByDevice;
  Body body;
  fir::FirOpBuilder builder;
  mlir::Location loc;
  IRMapping copies;
  llvm::DenseMap<Operation *, bool> roots;
  SmallVector<std::pair<Value, hlfir::DeclareOp>> lifted;
};

} // namespace

void liftComponents(Unit &unit) {
  const Names setByDevice = componentsSetByDevice(unit);
  for (Marker *marker : unit.findMarkers())
    if (marker->directive.isCompute())
      Lifter(unit, *marker, setByDevice).run();
}

} // namespace gangway::fortran
