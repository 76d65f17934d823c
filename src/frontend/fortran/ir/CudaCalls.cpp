// Whether each call gives its procedure data that it can reach, in the way that it expects.
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/ir/Items.h"
#include "frontend/fortran/ir/Types.h"
#include "markers/ExternalCalls.h"

#include <flang/Optimizer/Dialect/CUF/CUFOps.h>
#include <flang/Optimizer/Support/InternalNames.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

using Place = Signature::Place;

/// Programs declare a C pointer by value on one side and an array on the other, which works.
Signature::Passing passingOf(Type type, func::FuncOp procedure) {
  if (hlfir::isBoxAddressOrValueType(type))
    return Signature::Passing::Descriptor;
  return fir::isa_trivial(type) && !(type.isInteger(64) && fir::hasBindcAttr(procedure))
             ? Signature::Passing::Value
             : Signature::Passing::Address;
}

bool isExternal(func::FuncOp function) {
  return fir::NameUniquer::isExternalFacingUniquedName(
             fir::NameUniquer::deconstruct(function.getName())) ||
         fir::hasBindcAttr(function);
}

Signature signatureOf(const Unit &unit, func::FuncOp function) {
  using enum cuf::ProcAttribute;
  Signature signature{unit.linkName(function.getName()), plainName(function.getName()),
                      function.isDeclaration() ? Location() : unit.locate(function.getLoc())};
  signature.isBindC = fir::hasBindcAttr(function);
  signature.isLaunch = kindOf(function) == Global || kindOf(function) == GridGlobal;
  for (const auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    const auto name = function.getArgAttrOfType<StringAttr>(index, fir::getSymbolAttrName());
    const auto data =
        function.getArgAttrOfType<cuf::DataAttributeAttr>(index, cuf::getDataAttrName());
    const bool onDevice = data && data.getValue() == cuf::DataAttribute::Device &&
                          (kindOf(function) == Host || signature.isLaunch) &&
                          !fir::isa_trivial(type);
    signature.arguments.push_back({name ? name.str() : "number " + std::to_string(index + 1),
                                   passingOf(type, function),
                                   onDevice ? Place::Device : Place::Unknown});
  }
  return signature;
}

/// The variable that an argument is, or is a packed copy of.
Value variableIn(Value argument) {
  for (Operation *op = argument.getDefiningOp(); op; op = op->getOperand(0).getDefiningOp()) {
    if (isa<hlfir::CopyInOp>(op))
      return op->getOperand(0);
    if (!isView(op) || isa<hlfir::DeclareOp>(op))
      break;
  }
  return argument;
}

/// Whether all that `variable` can stand for is memory of the host's alone. A dummy argument or a
/// pointer may stand for anything.
bool isSurelyOnHost(const Unit &unit, Value variable) {
  using enum fir::FortranVariableFlagsEnum;
  hlfir::DeclareOp root = declarationOf(variable);
  if (variable.getDefiningOp<hlfir::AssociateOp>())
    return true;
  if (!root || placementOf(unit, variable).attribute || root.getDummyScope() ||
      !isa_and_nonnull<fir::AllocaOp, fir::AddrOfOp>(root.getMemref().getDefiningOp()) ||
      hasFlag(root, pointer | cray_pointee))
    return false;
  const bool hasParts =
      fir::isRecordWithDescriptorMember(hlfir::getFortranElementType(root.getBase().getType()));
  return !hasParts && !(unit.options.managedHeap && hasFlag(root, allocatable));
}

class Calls {
public:
  explicit Calls(Unit &unit) : unit(unit) {
    for (const Marker *marker : unit.findMarkers())
      if (marker->directive.isCompute() || marker->directive.kind == Directive::Kind::HostData)
        translated.insert_range(bodyOf(*marker).operations);
  }

  void run() {
    for (auto function : unit.module.getOps<func::FuncOp>()) {
      if (isExternal(function) && !function.isDeclaration())
        recorded.push_back(signatureOf(unit, function));
      function.walk([&](Operation *op) {
        if (kindOf(function) != cuf::ProcAttribute::Host)
          translated.insert(op);
        auto launch = dyn_cast<cuf::KernelLaunchOp>(op);
        if (launch && !launch.getCalleeAttr())
          unit.diagnostics.unsupported(unit.locate(op->getLoc()),
                                       "a launch through a dummy procedure or a pointer");
        else if (launch)
          check(op, launch.getCallee(), launch.getArgs());
        else if (auto call = dyn_cast<fir::CallOp>(op))
          checkDirect(call);
        else if (auto address = dyn_cast<fir::AddrOfOp>(op))
          checkPassed(address);
      });
    }
    if (!recorded.empty())
      unit.externalCalls = assemblyFor(recorded);
  }

private:
  /// Flang converts the address of a procedure that its file declares in two ways.
  void checkDirect(fir::CallOp call) {
    if (call.getCallee())
      check(call, *call.getCallee(), call.getArgs());
    else if (auto address = withoutConversions(call.getOperand(0)).getDefiningOp<fir::AddrOfOp>())
      check(call, address.getSymbol(), call.getArgs().drop_front());
  }

  /// A procedure that is passed on, or pointed to, will be called as its interface here says.
  void checkPassed(fir::AddrOfOp address) {
    auto callee = symbols.lookupSymbolIn<func::FuncOp>(unit.module, address.getSymbol());
    if (!callee || !callee.isDeclaration() || !isExternal(callee) ||
        llvm::none_of(callee.getArgumentTypes(), hlfir::isBoxAddressOrValueType))
      return;
    Signature call = signatureOf(unit, callee);
    call.isCall = true;
    call.location = unit.locate(address.getLoc());
    for (Signature::Argument &argument : call.arguments)
      argument.name.clear();
    if (forms.insert(call.symbol).second)
      recorded.push_back(call);
  }

  void check(Operation *op, SymbolRefAttr name, ValueRange arguments) {
    auto callee = symbols.lookupSymbolIn<func::FuncOp>(unit.module, name);
    const bool isLaunch = isa<cuf::KernelLaunchOp>(op);
    if (!callee || !(isExternal(callee) || isLaunch || (unit.cuda && unit.options.managedHeap)))
      return;
    Signature call{unit.linkName(callee.getName()), plainName(callee.getName()),
                   unit.locate(op->getLoc()), true, isLaunch};
    call.isBindC = fir::hasBindcAttr(callee);
    std::string form = call.symbol + (isLaunch ? "<" : "(");
    for (const Value argument : arguments) {
      const Value variable = variableIn(argument);
      hlfir::DeclareOp root = declarationOf(variable);
      const bool onHost = !translated.contains(op) && isSurelyOnHost(unit, variable);
      call.arguments.push_back({root ? plainName(root.getUniqName()) : "",
                                passingOf(argument.getType(), callee),
                                onHost ? Place::Host : Place::Unknown});
      form += {static_cast<char>(call.arguments.back().passing), onHost ? 'h' : '?'};
    }
    if (!callee.isDeclaration() || !isExternal(callee))
      checkCall(call, signatureOf(unit, callee), unit.diagnostics);
    else if (forms.insert(form).second)
      recorded.push_back(call);
  }

  Unit &unit;
  SymbolTableCollection symbols;
  llvm::DenseSet<Operation *> translated; ///< Where a host variable stands for its device copy.
  std::vector<Signature> recorded;
  std::set<std::string> forms; ///< One call of each form is enough.
};

} // namespace

void checkCalls(Unit &unit) { Calls(unit).run(); }

} // namespace gangway::fortran
