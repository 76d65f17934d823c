#include "host/CudaLaunch.h"

#include "abi/gangway_cuda.h"
#include "kernel/KernelRecord.h"
#include "markers/Annotations.h"
#include "markers/Cuda.h"
#include "target/Records.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace gangway {
namespace {

constexpr std::uint64_t largestParameterBuffer = 4096;

void lowerSites(Module &module) {
  Function *placeholder = module.getFunction(siteFunction);
  if (!placeholder)
    return;
  for (User *user : make_early_inc_range(placeholder->users())) {
    auto *call = cast<CallInst>(user);
    const DISubprogram *routine = call->getFunction()->getSubprogram();
    call->replaceAllUsesWith(
        siteConstant(module, locationOf(*call), routine ? routine->getName().lower() : ""));
    call->eraseFromParent();
  }
  placeholder->eraseFromParent();
}

/// Makes the parameters that point to host memory `byval`, and returns the launch's buffer.
StructType *layOutParameters(Function &kernel) {
  LLVMContext &context = kernel.getContext();
  SmallVector<Type *> members;
  for (Argument &parameter : kernel.args()) {
    const unsigned index = parameter.getArgNo();
    const Attribute copied = kernel.getAttributes().getParamAttr(index, copiedBytesAttribute);
    if (std::uint64_t bytes = 0;
        copied.isValid() && !copied.getValueAsString().getAsInteger(10, bytes)) {
      const std::uint64_t alignment = MinAlign(bytes, 8);
      kernel.removeParamAttr(index, copiedBytesAttribute);
      parameter.addAttr(Attribute::getWithByValType(
          context, ArrayType::get(Type::getIntNTy(context, 8 * alignment), bytes / alignment)));
      parameter.addAttr(Attribute::getWithAlignment(context, Align(alignment)));
    }
    members.push_back(parameter.hasByValAttr() ? parameter.getParamByValType()
                                               : parameter.getType());
  }
  return StructType::get(context, members);
}

/// A function with the kernel's symbol and calling convention, which takes over its uses.
Function *createStub(Function &kernel) {
  Function *stub =
      Function::Create(kernel.getFunctionType(), kernel.getLinkage(), "", kernel.getParent());
  stub->setDSOLocal(kernel.isDSOLocal());
  for (const Argument &parameter : kernel.args())
    if (parameter.hasByValAttr())
      stub->addParamAttrs(parameter.getArgNo(),
                          AttrBuilder(kernel.getContext(),
                                      kernel.getAttributes().getParamAttrs(parameter.getArgNo())));
  stub->takeName(&kernel);
  kernel.replaceAllUsesWith(stub);
  kernel.setName(stub->getName() + "__kernel");
  return stub;
}

/// Lets the runtime find the kernel from the stub's address; see gw_cuda_stub_prefix.
void addPrefix(Function &stub, Constant *record) {
  Type *int64 = Type::getInt64Ty(stub.getContext());
  stub.setPrefixData(
      ConstantStruct::getAnon({ConstantInt::get(int64, GW_CUDA_STUB_MAGIC),
                               ConstantExpr::getSub(ConstantExpr::getPtrToInt(record, int64),
                                                    ConstantExpr::getPtrToInt(&stub, int64))}));
}

void lowerKernel(Function &function, SimtKernel kernel, const PipelineOptions &options,
                 Diagnostics &diagnostics) {
  Module &module = *function.getParent();
  const DataLayout &layout = module.getDataLayout();
  kernel.id = kernelId(options.unitId, function.getName());
  markKernel(function, kernel);
  Function *stub = createStub(function);
  StructType *type = layOutParameters(function);
  const std::uint64_t bytes = layout.getTypeAllocSize(type);
  if (bytes > largestParameterBuffer)
    diagnostics.error(kernel.location, "the arguments of the kernel '" + kernel.name + "' take " +
                                           Twine(bytes) + " bytes, and the limit is " +
                                           Twine(largestParameterBuffer) +
                                           "; pass large structures as device data");

  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", stub));
  Value *buffer = builder.CreateAlloca(type);
  for (Argument &argument : stub->args()) {
    const unsigned index = argument.getArgNo();
    Value *member = builder.CreateStructGEP(type, buffer, index);
    if (function.getArg(index)->hasByValAttr())
      builder.CreateMemCpy(member, Align(), &argument, Align(),
                           layout.getTypeAllocSize(type->getElementType(index)));
    else
      builder.CreateStore(&argument, member);
  }
  Constant *record = kernelRecord(module, siteConstant(module, kernel.location, kernel.name),
                                  kernel.id, bytes, nullptr);
  // The request ends after its parameters: the caller has given the grid to gw_cuda_configure.
  Type *pointer = builder.getPtrTy();
  StructType *requestType = StructType::get(builder.getInt64Ty(), pointer, pointer);
  Value *request = builder.CreateAlloca(requestType);
  const std::array<Value *, 3> fields{builder.getInt64(offsetof(gw_launch_request, shape)), record,
                                      buffer};
  for (const auto [index, field] : enumerate(fields))
    builder.CreateStore(field, builder.CreateStructGEP(requestType, request, index));
  callExternal(builder, "gw_launch", builder.getVoidTy(),
               {Constant::getNullValue(pointer), request});
  builder.CreateRetVoid();
  addPrefix(*stub, record);
}

} // namespace

void lowerCudaLaunches(Module &module, const PipelineOptions &options, Diagnostics &diagnostics) {
  lowerSites(module);
  for (Function &function : make_early_inc_range(module))
    if (const std::optional<SimtKernel> kernel = kernelOf(function); kernel && kernel->id == 0)
      lowerKernel(function, *kernel, options, diagnostics);
}

} // namespace gangway
