#include "support/Calls.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace gangway {

CallInst *callExternal(IRBuilderBase &builder, StringRef name, Type *result,
                       ArrayRef<Value *> arguments) {
  const SmallVector<Type *> types(map_range(arguments, [](Value *v) { return v->getType(); }));
  Module &module = *builder.GetInsertBlock()->getModule();
  CallInst *call = builder.CreateCall(
      module.getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
  call->setDoesNotThrow();
  return call;
}

} // namespace gangway
