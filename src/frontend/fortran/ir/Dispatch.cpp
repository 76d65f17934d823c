#include "frontend/fortran/ir/Dispatch.h"

#include "frontend/fortran/ir/Items.h"
#include "frontend/fortran/ir/Steps.h"
#include "frontend/fortran/ir/TypeDescriptors.h"
#include "frontend/fortran/ir/Types.h"
#include "markers/Dispatch.h"

#include <flang/Optimizer/Support/InternalNames.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

/// Calls of these stand before an indirect call until it is LLVM IR, and can have attributes. One
/// takes a descriptor that no callee writes, and the other a function that writes nothing.
constexpr llvm::StringLiteral descriptorNote = "gw.constant_descriptor", pureNote = "gw.pure";

/// Flang's own symbols have a kind between capitals, which no name of the user's has.
bool hasKind(const llvm::GlobalVariable &global, llvm::StringRef kind) {
  return global.getName().starts_with("_Q") && global.getName().contains(("EX" + kind + "X").str());
}

/// A binding hides any private one of its name that comes before it.
std::int64_t positionOf(fir::TypeInfoOp type, llvm::StringRef binding) {
  std::optional<std::int64_t> found;
  if (type && !type.getDispatchTable().empty())
    for (auto [position, entry] :
         llvm::enumerate(type.getDispatchTable().front().getOps<fir::DTEntryOp>()))
      if (entry.getMethod() == binding)
        found = position;
  if (!found)
    internalError("the binding '" + binding + "' is not in the table of its type");
  return *found;
}

void lowerBindings(Unit &unit) {
  llvm::StringMap<fir::TypeInfoOp> types;
  for (auto type : unit.module.getOps<fir::TypeInfoOp>())
    types[type.getSymName()] = type;
  unit.module.walk([&](fir::DispatchOp dispatch) {
    fir::FirOpBuilder builder = builderBefore(dispatch);
    const mlir::Location loc = dispatch.getLoc();
    const auto declared =
        cast<fir::RecordType>(fir::getDerivedType(dispatch.getObject().getType()));
    const Type address = builder.getRefType(builder.getI8Type());
    const std::string name = bindingReadPrefix.str() +
                             fir::NameUniquer::getTypeDescriptorAssemblyName(declared.getName());
    const Value table = fir::BoxTypeDescOp::create(
        builder, loc, fir::TypeDescType::get(builder.getNoneType()), dispatch.getObject());
    const Value offset = builder.createIntegerConstant(
        loc, builder.getI64Type(),
        tableEntryBytes * positionOf(types.lookup(declared.getName()), dispatch.getMethod()));
    const Value entry =
        callNamed(builder, loc, name, {builder.createConvert(loc, address, table), offset}, address)
            .getResult(0);
    llvm::SmallVector<Value> operands{builder.createConvert(
        loc, builder.getFunctionType(dispatch.getArgs().getTypes(), dispatch.getResultTypes()),
        entry)};
    llvm::append_range(operands, dispatch.getArgs());
    auto call = fir::CallOp::create(builder, loc, dispatch.getResultTypes(), operands);
    call.setArgAttrsAttr(dispatch.getArgAttrsAttr());
    call.setResAttrsAttr(dispatch.getResAttrsAttr());
    call.setProcedureAttrsAttr(dispatch.getProcedureAttrsAttr());
    dispatch->replaceAllUsesWith(call);
    dispatch.erase();
  });
}

/// Otherwise threads could not share a descriptor that is made before their loop.
void noteDescriptors(fir::CallOp call) {
  fir::FirOpBuilder builder = builderBefore(call);
  for (const Value argument : call.getArgs())
    if (isa<fir::BaseBoxType>(argument.getType()))
      callNamed(
          builder, call.getLoc(), descriptorNote,
          builder.createConvert(call.getLoc(), fir::BoxType::get(builder.getNoneType()), argument));
}

/// A pure function of a number gets a copy of each element, so that it is seen to read no other.
void notePureFunction(fir::CallOp call) {
  if (!bitEnumContainsAny(call.getProcedureAttrs().value_or(fir::FortranProcedureFlagsEnum::none),
                          fir::FortranProcedureFlagsEnum::pure) ||
      call.getNumResults() != 1 || !fir::isa_trivial(call.getResult(0).getType()))
    return;
  fir::FirOpBuilder builder = builderBefore(call);
  const mlir::Location loc = call.getLoc();
  for (OpOperand &argument : llvm::drop_begin(call->getOpOperands())) {
    const Value element = argument.get();
    const Type type = fir::unwrapRefType(element.getType());
    const hlfir::DeclareOp array = declarationOf(element);
    using enum fir::FortranVariableFlagsEnum;
    if (!element.getDefiningOp<hlfir::DesignateOp>() || !fir::isa_trivial(type) || !array ||
        hasFlag(array, target | pointer | optional | fortran_volatile))
      continue;
    const Value copy = builder.createTemporary(loc, type);
    fir::StoreOp::create(builder, loc, fir::LoadOp::create(builder, loc, element), copy);
    argument.set(builder.createConvert(loc, element.getType(), copy));
  }
  callNamed(
      builder, loc, pureNote,
      builder.createConvert(loc, builder.getRefType(builder.getI8Type()), call.getOperand(0)));
}

/// Gives `apply` each note of that name with the indirect call that follows it, and erases them.
void takeNotes(llvm::Module &module, llvm::StringRef name,
               llvm::function_ref<void(llvm::Value &noted, llvm::CallInst &call)> apply) {
  llvm::Function *function = module.getFunction(name);
  if (!function)
    return;
  for (llvm::User *user : llvm::make_early_inc_range(function->users())) {
    auto &note = *llvm::cast<llvm::CallInst>(user);
    for (llvm::Instruction &next : llvm::make_range(note.getIterator(), note.getParent()->end()))
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(&next); call && call->isIndirectCall()) {
        apply(*note.getArgOperand(0), *call);
        break;
      }
    note.eraseFromParent();
  }
  function->eraseFromParent();
}

} // namespace

void lowerDispatch(Unit &unit) {
  lowerBindings(unit);
  unit.module.walk([](fir::CallOp call) {
    if (!call.getCallee())
      noteDescriptors(call);
  });
  for (Operation *op : deviceOperations(unit))
    if (auto call = dyn_cast<fir::CallOp>(op); call && !call.getCallee())
      notePureFunction(call);
}

void markDispatch(const Unit &unit, llvm::Module &module) {
  takeNotes(module, descriptorNote, [](const llvm::Value &descriptor, llvm::CallInst &call) {
    for (const llvm::Use &argument : call.args())
      if (argument == &descriptor)
        call.addParamAttr(argument.getOperandNo(), llvm::Attribute::ReadOnly);
  });
  takeNotes(module, pureNote, [](const llvm::Value &function, llvm::CallInst &call) {
    // A wide complex number comes back through memory.
    if (call.getCalledOperand() == &function && !call.getType()->isVoidTy())
      call.setOnlyReadsMemory();
  });
  for (llvm::GlobalVariable &global : module.globals()) {
    if (hasKind(global, "dt")) {
      markTypeTable(global, TableKind::Descriptor);
      markTypeFacts(global, factsOfDescriptor(global));
    } else if (global.getValueType()->isPointerTy() && global.getName().starts_with("_Q") &&
               !llvm::is_contained(llvm::make_second_range(unit.managedPointers),
                                   global.getName())) {
      markFunctionPointer(global); // A pointer to data is a descriptor.
    }
  }
  finishDispatch(module, [](const llvm::GlobalVariable &global) {
    return hasKind(global, "v") || hasKind(global, "s");
  });
}

} // namespace gangway::fortran
