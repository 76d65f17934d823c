// What CUDA Fortran needs of LLVM IR: address spaces, parameter attributes and a constructor.
#include "abi/gangway_simt.h"
#include "frontend/fortran/ir/Cuda.h"
#include "markers/Cuda.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace gangway::fortran {
namespace {

void moveToSharedMemory(GlobalVariable &global) {
  auto *shared =
      new GlobalVariable(*global.getParent(), global.getValueType(), false,
                         GlobalValue::InternalLinkage, UndefValue::get(global.getValueType()), "",
                         nullptr, GlobalValue::NotThreadLocal, GW_SHARED_ADDRESS_SPACE);
  shared->setAlignment(Align(16));
  shared->takeName(&global);
  global.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(shared, global.getType()));
  global.eraseFromParent();
}

void markCopiedArguments(Function &kernel, const std::map<unsigned, std::uint64_t> &copiedBytes) {
  unsigned position = 0;
  for (Argument &parameter : kernel.args())
    if (parameter.getType()->isPointerTy() && !parameter.hasByValAttr())
      if (const auto copied = copiedBytes.find(position++); copied != copiedBytes.end())
        parameter.addAttr(Attribute::get(kernel.getContext(), copiedBytesAttribute,
                                         std::to_string(copied->second)));
}

/// No kernel changes a `constant` variable, so its loads may be hoisted and cached.
void markConstantLoads(const Unit &unit, Function &function) {
  for (Instruction &instruction : instructions(function))
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      if (unit.constantVariables.contains(
              getUnderlyingObject(load->getPointerOperand())->getName().str()))
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load->getContext(), {}));
}

/// Tells the runtime of CUDA C's runtime and of the managed variables, and lets Fortran's own
/// runtime allocate and free CUDA memory, as it does for the components of a derived type.
void addConstructor(const Unit &unit, Module &module) {
  IRBuilder<> builder(module.getContext());
  Type *pointer = builder.getPtrTy();
  Function *constructor = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                           GlobalValue::InternalLinkage, "gw.cuda.start", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", constructor));
  builder.CreateCall(
      module.getOrInsertFunction("gw_cuda_install_allocators", builder.getVoidTy(), pointer),
      module.getOrInsertGlobal("_ZN7Fortran7runtime17allocatorRegistryE", pointer));
  const auto ifLinked = [&](StringRef name) -> Value * {
    Function *known = module.getFunction(name);
    return known ? known
                 : Function::Create(constructor->getFunctionType(),
                                    GlobalValue::ExternalWeakLinkage, name, module);
  };
  builder.CreateCall(
      module.getOrInsertFunction("gw_cuda_use_c_runtime", builder.getVoidTy(), pointer, pointer),
      {ifLinked("__cudaPushCallConfiguration"), ifLinked("cudaGetLastError")});
  for (const auto &[symbol, pointerSymbol] : unit.managedPointers)
    if (GlobalVariable *initial = module.getNamedGlobal(symbol);
        initial && !initial->isDeclaration())
      builder.CreateCall(
          module.getOrInsertFunction("gw_cuda_register_managed", builder.getVoidTy(), pointer,
                                     pointer, builder.getInt64Ty(), pointer),
          {module.getNamedGlobal(pointerSymbol), initial,
           builder.getInt64(module.getDataLayout().getTypeAllocSize(initial->getValueType())),
           builder.CreateGlobalString(plainName(symbol))});
  builder.CreateRetVoid();
  appendToGlobalCtors(module, constructor, 65535);
}

} // namespace

void finishCuda(Unit &unit, Module &module) {
  for (const std::string &symbol : unit.sharedVariables)
    if (GlobalVariable *global = module.getNamedGlobal(symbol))
      moveToSharedMemory(*global);
  for (const auto &[symbol, kernel] : unit.kernels) {
    Function &function = *module.getFunction(unit.linkName(symbol));
    markKernel(function, kernel);
    markCopiedArguments(function, unit.copiedBytes[symbol]);
    markBlockNeeds(function, unit.blockNeeds[symbol]);
  }
  for (Function &function : module)
    if (isDeviceOnly(function))
      markConstantLoads(unit, function);
  addConstructor(unit, module);
}

} // namespace gangway::fortran
