// What CUDA Fortran needs of LLVM IR: address spaces, parameter attributes and a constructor.
#include "abi/gangway_simt.h"
#include "frontend/fortran/ir/Cuda.h"
#include "markers/Cuda.h"

#include <llvm/IR/IRBuilder.h>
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

void finishKernel(Function &function, const SimtKernel &kernel) {
  markKernel(function, kernel);
  for (Argument &parameter : function.args())
    if (const std::uint64_t bytes =
            parameter.getType()->isPointerTy() ? parameter.getDereferenceableOrNullBytes() : 0) {
      parameter.removeAttr(Attribute::DereferenceableOrNull);
      parameter.addAttr(
          Attribute::get(function.getContext(), copiedBytesAttribute, std::to_string(bytes)));
    }
}

/// Tells the runtime of the managed variables, and lets Fortran's own runtime allocate and free
/// CUDA memory, as it does for the components of a derived type.
void addConstructor(const Unit &unit, Module &module) {
  IRBuilder<> builder(module.getContext());
  Type *pointer = builder.getPtrTy();
  Function *constructor = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                           GlobalValue::InternalLinkage, "gw.cuda.start", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", constructor));
  builder.CreateCall(
      module.getOrInsertFunction("gw_cuda_install_allocators", builder.getVoidTy(), pointer),
      module.getOrInsertGlobal("_ZN7Fortran7runtime17allocatorRegistryE", pointer));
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
  for (const auto &[symbol, kernel] : unit.kernels)
    finishKernel(*module.getFunction(unit.linkName(symbol)), kernel);
  addConstructor(unit, module);
}

} // namespace gangway::fortran
