#include "lower/RuntimeInterface.h"

#include "abi/gangway_abi.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace gangway {
namespace {

GlobalVariable *record(Module &module, Constant *value, bool constant, StringRef name) {
  auto *global = new GlobalVariable(module, value->getType(), constant, GlobalValue::PrivateLinkage,
                                    value, name);
  if (constant)
    global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return global;
}

Constant *int64(Module &module, std::uint64_t value) {
  return ConstantInt::get(Type::getInt64Ty(module.getContext()), value);
}

} // namespace

CallInst *callRuntime(IRBuilderBase &builder, StringRef name, Type *result,
                      ArrayRef<Value *> arguments) {
  const SmallVector<Type *> types(map_range(arguments, [](Value *v) { return v->getType(); }));
  Module &module = *builder.GetInsertBlock()->getModule();
  CallInst *call = builder.CreateCall(
      module.getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
  call->setDoesNotThrow();
  return call;
}

Constant *stringConstant(Module &module, StringRef text) {
  return record(module, ConstantDataArray::getString(module.getContext(), text), true, "gw.text");
}

Constant *siteRecord(Module &module, const Location &location, StringRef function) {
  return record(
      module,
      ConstantStruct::getAnon({stringConstant(module, location.file),
                               stringConstant(module, function), int64(module, location.line)}),
      true, "gw.site");
}

Constant *kernelRecord(Module &module, Constant *site, std::uint64_t id,
                       std::uint64_t parameterBytes, Function *run, Function *finish) {
  Constant *null = ConstantPointerNull::get(PointerType::getUnqual(module.getContext()));
  GlobalVariable *image =
      module.getOrInsertGlobal(GW_IMAGE_SYMBOL, Type::getInt8Ty(module.getContext()));
  image->setVisibility(GlobalValue::HiddenVisibility);
  return record(
      module,
      ConstantStruct::getAnon({site, image, int64(module, id), int64(module, parameterBytes),
                               run ? run : null, finish ? finish : null, null}),
      false, "gw.kernel");
}

std::uint64_t kernelId(std::uint64_t unitId, StringRef symbol) {
  return xxh3_64bits((Twine(unitId) + ":" + symbol).str());
}

} // namespace gangway
