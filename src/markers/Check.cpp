#include "markers/Check.h"

using namespace llvm;

namespace gangway {

Function *declareCheck(Module &module) {
  LLVMContext &context = module.getContext();
  Type *number = Type::getInt64Ty(context);
  auto *function = cast<Function>(module
                                      .getOrInsertFunction(checkName, Type::getInt32Ty(context),
                                                           number, PointerType::getUnqual(context),
                                                           number, number, number)
                                      .getCallee());
  // Only that it may not return keeps it from being removed.
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  return function;
}

} // namespace gangway
