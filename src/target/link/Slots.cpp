#include "abi/gangway_image.h"
#include "target/Library.h"
#include "target/Reach.h"
#include "target/link/Steps.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace gangway {
namespace {

/// Whether a thread might spin on this instruction until another thread of its block stores.
bool mayPoll(const Instruction &instruction) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return !update->use_empty();
  return instruction.isVolatile() || isa<AtomicCmpXchgInst>(instruction) ||
         (isa<LoadInst>(instruction) && instruction.isAtomic());
}

bool isRecursive(Function &function) {
  const Reached reached = reachedFrom(&function);
  return any_of(function.users(), [&](User *user) {
    return isa<CallBase>(user) && reached.contains(cast<CallBase>(user)->getFunction());
  });
}

std::uint64_t flagsOf(Function &function) {
  const StringRef name = function.getName();
  std::uint64_t flags = 0;
  if (isSynchronising(name) || any_of(instructions(function), mayPoll))
    flags |= GW_KERNEL_COOPERATES;
  if (name == "gw_simt_grid_barrier")
    flags |= GW_KERNEL_WHOLE_GRID;
  if (name == packedPrintName)
    flags |= GW_KERNEL_PRINTS;
  if (name == "malloc")
    flags |= GW_KERNEL_ALLOCATES;
  const auto isDynamic = [](const Instruction &instruction) {
    return isa<AllocaInst>(instruction) && !cast<AllocaInst>(instruction).isStaticAlloca();
  };
  if (any_of(instructions(function), isDynamic))
    flags |= GW_KERNEL_GROWS_STACK;
  if (function.hasLocalLinkage() && isRecursive(function))
    flags |= GW_KERNEL_GROWS_STACK;
  return flags;
}

/// As a C structure lays them out.
void layOutParameters(DeviceKernel &kernel) {
  const DataLayout &layout = kernel.function->getDataLayout();
  for (const Argument &argument : kernel.function->args()) {
    Type *type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const std::uint64_t offset = alignTo(kernel.parameterBytes, layout.getABITypeAlign(type));
    kernel.parameterOffsets.push_back(offset);
    kernel.parameterBytes = offset + layout.getTypeAllocSize(type);
  }
}

DeviceGlobal describe(const DeviceProgram &program, GlobalVariable &variable) {
  DeviceGlobal global{program.variables.lookup(variable.getName())};
  // Its definition may be in an object that Gangway did not compile.
  if (global.variable.symbol.empty())
    global.variable = {variable.getName().str(), sourceNameOf(variable), 0, Residence::Undeclared,
                       variable.getValueType()->isPointerTy()};
  if (global.variable.bytes == 0)
    global.variable.bytes = variable.getDataLayout().getTypeAllocSize(variable.getValueType());
  return global;
}

void loadFromSlot(GlobalVariable &variable, GlobalVariable &table, std::uint64_t slot) {
  Constant *address = &variable;
  convertUsersOfConstantsToInstructions(address);
  DenseMap<Function *, Value *> loads;
  for (Use &use : make_early_inc_range(variable.uses())) {
    Function *function = cast<Instruction>(use.getUser())->getFunction();
    Value *&loaded = loads[function];
    if (!loaded) {
      BasicBlock &entry = function->getEntryBlock();
      IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
      LoadInst *load = builder.CreateLoad(
          builder.getPtrTy(), builder.CreateConstGEP1_64(builder.getPtrTy(), &table, slot));
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load->getContext(), {}));
      loaded = load;
    }
    use.set(loaded);
  }
  variable.eraseFromParent();
}

} // namespace

void assignSlots(DeviceProgram &program) {
  Module &module = *program.module;
  StringMap<std::uint64_t> slots;
  for (const auto [slot, global] : enumerate(program.globals))
    slots[global.variable.symbol] = slot;
  SmallVector<GlobalVariable *> variables;
  for (GlobalVariable &variable : module.globals()) {
    variable.removeDeadConstantUsers();
    if (!variable.isDeclaration())
      continue;
    const auto [slot, isNew] = slots.try_emplace(variable.getName(), program.globals.size());
    if (isNew)
      program.globals.push_back(describe(program, variable));
    program.globals[slot->second].isWritten = !variable.isConstant() && mayWriteThrough(variable);
    variables.push_back(&variable);
  }

  for (DeviceKernel &kernel : program.kernels) {
    layOutParameters(kernel);
    kernel.flags |= kernel.blocks.allAtOnce ? GW_KERNEL_WHOLE_GRID : 0;
    for (const auto &[global, cause] : reachedFrom(kernel.function)) {
      if (auto *function = dyn_cast<Function>(global))
        kernel.flags |= flagsOf(*function);
      else if (global->isDeclaration())
        kernel.globals.push_back(slots.at(global->getName()));
    }
  }
  if (variables.empty())
    return;

  ArrayType *type = ArrayType::get(PointerType::getUnqual(module.getContext()), slots.size());
  auto *table = new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage,
                                   Constant::getNullValue(type), GW_SLOTS_SYMBOL);
  table->setExternallyInitialized(true);
  for (GlobalVariable *variable : variables)
    loadFromSlot(*variable, *table, slots.at(variable->getName()));
}

} // namespace gangway
