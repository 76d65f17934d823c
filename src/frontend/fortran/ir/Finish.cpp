// The last step, on LLVM IR: real markers for the placeholders, and annotations.
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/ir/Dispatch.h"
#include "frontend/fortran/ir/Mpi.h"
#include "frontend/fortran/ir/RealKinds.h"
#include "frontend/fortran/ir/Steps.h"
#include "markers/Annotations.h"
#include "markers/Check.h"
#include "markers/InitialValues.h"
#include "markers/Requirements.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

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

/// The middle end looks for those members in the body, so their addresses must not be folded.
bool namesMembersOnHost(const Directive &directive) {
  return directive.kind == Directive::Kind::HostData &&
         any_of(directive.clauses, [](const Clause &clause) { return clause.member; });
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
      const bool ownGlobal =
          global && global->getName().starts_with("_Q") && !namesMembersOnHost(marker->directive);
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

/// Moves `value`, and what it is computed from, to before the construct that `begin` starts.
void hoist(Value *value, CallInst *begin, const DominatorTree &dominators) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || !dominators.dominates(begin, instruction))
    return;
  if (isa<PHINode>(instruction) || instruction->mayReadOrWriteMemory())
    internalError("a value that a compute construct reads or carries is used after it");
  for (Value *operand : instruction->operand_values())
    hoist(operand, begin, dominators);
  instruction->moveBefore(begin->getIterator());
}

/// The store that fills a temporary with a descriptor that Flang has made, or null.
StoreInst *descriptorIn(AllocaInst &temporary) {
  constexpr unsigned descriptorFields = 7; // Those of a scalar's.
  const auto *type = dyn_cast<StructType>(temporary.getAllocatedType());
  if (!type || !type->isLiteral() || type->getNumElements() < descriptorFields)
    return nullptr;
  for (User *user : temporary.users())
    if (auto *store = dyn_cast<StoreInst>(user);
        store && store->getValueOperand()->getType() == type)
      return store;
  return nullptr;
}

/// Descriptors are merged too, and are then filled in one place only. So each use that lies on the
/// other side of the construct from `begin` to `end` gets its own.
void separateDescriptors(CallInst *begin, CallInst *end, const DominatorTree &dominators) {
  const auto isInside = [&](const Instruction *instruction) {
    return dominators.dominates(begin, instruction) && !dominators.dominates(end, instruction);
  };
  for (Instruction &instruction : begin->getFunction()->getEntryBlock()) {
    auto *temporary = dyn_cast<AllocaInst>(&instruction);
    StoreInst *store = temporary ? descriptorIn(*temporary) : nullptr;
    if (!store || !isa<Constant>(store->getValueOperand()))
      continue;
    for (Use &use : make_early_inc_range(temporary->uses())) {
      auto *user = cast<Instruction>(use.getUser());
      if (auto *phi = dyn_cast<PHINode>(user))
        user = phi->getIncomingBlock(use)->getTerminator();
      if (isInside(user) == isInside(store))
        continue;
      Instruction *own = temporary->clone();
      own->insertBefore(temporary->getIterator());
      IRBuilder<>(user).CreateStore(store->getValueOperand(), own);
      use.set(own);
    }
  }
}

/// MLIR merges equal expressions, such as two uses of an array's size, into the first. The host
/// skips a compute construct's body, so it must compute what later code takes from there.
void hoistSharedValues(Unit &unit, Module &module) {
  std::map<const Marker *, CallInst *> calls;
  const Placeholders placeholders = findPlaceholders(unit, module);
  for (const auto &[call, marker] : placeholders)
    calls[marker] = call;
  for (const auto &[begin, marker] : placeholders) {
    CallInst *end = marker->directive.isCompute() ? calls[marker->ends.front()] : nullptr;
    if (!end)
      continue;
    const DominatorTree dominators(*begin->getFunction());
    separateDescriptors(begin, end, dominators);
    SmallVector<Instruction *> shared;
    for (const DomTreeNode *node = dominators.getNode(end->getParent());
         node && dominators.dominates(begin->getParent(), node->getBlock()); node = node->getIDom())
      for (Instruction &instruction : *node->getBlock())
        if (dominators.dominates(begin, &instruction) && dominators.dominates(&instruction, end) &&
            any_of(instruction.uses(), [&](const Use &use) {
              return dominators.isReachableFromEntry(use) && dominators.dominates(end, use);
            }))
          shared.push_back(&instruction);
    for (Instruction *instruction : shared)
      hoist(instruction, begin, dominators);
  }
}

void writeMarkers(Unit &unit, Module &module) {
  hoistSharedValues(unit, module);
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

void nameArguments(mlir::LLVM::LLVMFuncOp source, Function &function) {
  for (Argument &argument : function.args())
    if (argument.getArgNo() < source.getNumArguments() && argument.getType()->isPointerTy())
      if (const auto name = source.getArgAttrOfType<mlir::StringAttr>(argument.getArgNo(),
                                                                      fir::getSymbolAttrName()))
        argument.setName(name.getValue() + ".dummy");
}

/// These arrays all lie in one piece of memory, so a fault there names them all.
void nameDynamicShared(mlir::LLVM::LLVMFuncOp source, Function &function) {
  SmallVector<StringRef> names;
  source.walk([&](mlir::LLVM::CallOp call) {
    if (const auto name = call->getAttrOfType<mlir::StringAttr>("shared_name"))
      names.push_back(name.getValue());
  });
  for (Instruction &each : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&each);
        call && call->getCalledOperand()->getName() == "gw_simt_dynamic_shared")
      markAllocation(*call, join(names, "' or '"));
}

/// The memory of automatic and allocatable arrays.
void nameAllocations(mlir::LLVM::LLVMFuncOp source, Function &function) {
  SmallVector<mlir::StringAttr> names;
  source.walk([&](mlir::LLVM::CallOp call) {
    if (call.getCallee() == "malloc")
      names.push_back(call->getAttrOfType<mlir::StringAttr>("uniq_name"));
  });
  SmallVector<CallInst *> calls;
  for (Instruction &each : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&each);
        call && call->getCalledOperand()->getName() == "malloc")
      calls.push_back(call);
  if (calls.size() == names.size())
    for (const auto [call, name] : zip_equal(calls, names))
      if (name && name.getValue().starts_with("_Q"))
        markAllocation(*call, plainName(name.getValue().split('.').first));
}

/// Names what the loops of an intrinsic carry, as Intrinsics.cpp has noted.
void nameCarried(mlir::LLVM::LLVMFuncOp source, Function &function) {
  if (source.getBlocks().size() != function.size())
    return;
  for (const auto [from, to] : drop_begin(zip_equal(source.getBlocks(), function)))
    for (const auto [argument, phi] : zip(from.getArguments(), to.phis()))
      if (const auto named = dyn_cast<mlir::NameLoc>(argument.getLoc()))
        phi.setName(named.getName().getValue() + ".carried");
}

/// Reports speak of a local variable by the name of its memory, which the translation drops.
void nameLocals(const Unit &unit, Module &module) {
  mlir::ModuleOp translated = unit.module;
  for (auto source : translated.getOps<mlir::LLVM::LLVMFuncOp>()) {
    SmallVector<mlir::StringAttr> names;
    source.walk([&](mlir::LLVM::AllocaOp memory) {
      names.push_back(memory->getAttrOfType<mlir::StringAttr>("bindc_name"));
    });
    Function *function = module.getFunction(source.getName());
    if (!function || function->isDeclaration())
      continue;
    nameArguments(source, *function);
    nameDynamicShared(source, *function);
    nameAllocations(source, *function);
    nameCarried(source, *function);
    SmallVector<Instruction *> locals;
    copy_if(make_pointer_range(instructions(*function)), std::back_inserter(locals),
            IsaPred<AllocaInst>);
    // The order pairs them, unless OpenMP has moved some to other functions.
    if (locals.size() == names.size())
      for (const auto [local, name] : zip_equal(locals, names))
        if (name && !name.empty() && isAlpha(name.getValue().front()))
          local->setName(name.getValue() + ".local");
  }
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
  for (const std::string &symbol : unit.declaredTargets)
    if (GlobalVariable *global = module.getNamedGlobal(symbol))
      keepInitialValue(*global);
}

void startBlockVariables(Module &module) {
  Function *note = module.getFunction(blockVariableNote);
  if (!note)
    return;
  for (User *user : make_early_inc_range(note->users())) {
    auto *call = cast<CallInst>(user);
    if (auto *variable = dyn_cast<AllocaInst>(call->getArgOperand(0)))
      IRBuilder<>(call).CreateLifetimeStart(variable);
    call->eraseFromParent();
  }
  note->eraseFromParent();
}

} // namespace

void finishModule(Unit &unit, Module &module) {
  nameLocals(unit, module);
  startBlockVariables(module);
  writeMarkers(unit, module);
  annotate(unit, module);
  if (unit.module->hasAttr(unifiedMemoryFlag))
    requireUnifiedMemory(module);
  offerRealKinds(module);
  defineMpiProcedures(module);
  if (module.getFunction(checkName))
    declareCheck(module);
  if (!unit.externalCalls.empty())
    module.appendModuleInlineAsm(unit.externalCalls);
  if (unit.cuda)
    finishCuda(unit, module);
  markDispatch(unit, module);
}

} // namespace gangway::fortran
