// The last step, on LLVM IR: real markers for the placeholders, and annotations.
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/ir/Steps.h"
#include "markers/Check.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace gangway::fortran {
namespace {

using Placeholders = std::vector<std::pair<CallInst *, Marker *>>;

Placeholders findPlaceholders(Unit &unit, Module &module) {
  Placeholders found;
  for (Function &function : module)
    if (Marker *marker = unit.markerNamed(function.getName()))
      for (User *user : function.users())
        found.emplace_back(cast<CallInst>(user), marker);
  return found;
}

/// A variable that has its storage to itself needs no Alias to be told from the others.
void dropNeedlessAliases(Unit &unit, Module &module) {
  const auto isAlias = [&](Value *value) {
    const auto *call = dyn_cast<CallInst>(value);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    const Marker *marker = callee ? unit.markerNamed(callee->getName()) : nullptr;
    return marker && marker->directive.kind == Directive::Kind::Alias;
  };
  for (const auto &[call, marker] : findPlaceholders(unit, module)) {
    for (const Variable &variable : marker->directive.variables) {
      Value *address = call->getArgOperand(variable.address.index);
      if (!isAlias(address))
        continue;
      Value *storage = cast<CallInst>(address)->getArgOperand(0);
      const auto *global = dyn_cast<GlobalVariable>(storage);
      const bool ownGlobal = global && global->getName().starts_with("_Q");
      const bool whole = variable.noAlias || variable.kind == Variable::Kind::Descriptor;
      if (isAlias(storage) || isa<Argument>(storage) ||
          (whole && (isa<AllocaInst>(storage) || ownGlobal)))
        address->replaceAllUsesWith(storage);
    }
  }
  for (const auto &[call, marker] : findPlaceholders(unit, module))
    if (isAlias(call) && call->use_empty())
      call->eraseFromParent();
}

void writeMarkers(Unit &unit, Module &module) {
  dropNeedlessAliases(unit, module);
  for (const auto &[placeholder, marker] : findPlaceholders(unit, module)) {
    IRBuilder<> builder(placeholder);
    const FunctionCallee callee = module.getOrInsertFunction(
        markerPrefix, FunctionType::get(builder.getPtrTy(), {builder.getPtrTy()}, true));
    SmallVector<Value *> operands{builder.CreateGlobalString(encode(marker->directive), "marker")};
    append_range(operands, placeholder->args());
    placeholder->replaceAllUsesWith(builder.CreateCall(callee, operands));
    placeholder->eraseFromParent();
  }
  for (Function &function : make_early_inc_range(module))
    if (unit.markerNamed(function.getName()))
      function.eraseFromParent();
}

void annotate(const Unit &unit, Module &module) {
  for (const auto &[symbol, routine] : unit.routines)
    if (Function *function = module.getFunction(unit.linkName(symbol)))
      markRoutine(*function, routine);
  for (const std::string &symbol : unit.deviceOnly)
    if (Function *function = module.getFunction(unit.linkName(symbol)))
      markDeviceOnly(*function);
  for (const auto &[symbol, residence] : unit.residents)
    if (GlobalVariable *global = module.getNamedGlobal(symbol))
      markGlobal(*global, residence, plainName(symbol));
}

} // namespace

void finishModule(Unit &unit, Module &module) {
  writeMarkers(unit, module);
  annotate(unit, module);
  if (module.getFunction(checkName))
    declareCheck(module);
  if (!unit.externalCalls.empty())
    module.appendModuleInlineAsm(unit.externalCalls);
  if (unit.cuda)
    finishCuda(unit, module);
}

} // namespace gangway::fortran
