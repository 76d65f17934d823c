#include "target/Records.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace gangway {

GlobalVariable *storedConstant(Module &module, Constant *value) {
  auto *global = new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage,
                                    value, "gw.constant");
  global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return global;
}

Constant *textConstant(Module &module, StringRef text) {
  return storedConstant(module, ConstantDataArray::getString(module.getContext(), text));
}

Constant *int64Constant(Module &module, std::uint64_t value) {
  return ConstantInt::get(Type::getInt64Ty(module.getContext()), value);
}

Constant *siteValue(Module &module, const Location &where, StringRef function) {
  return ConstantStruct::getAnon({textConstant(module, where.file), textConstant(module, function),
                                  int64Constant(module, where.line)});
}

Constant *siteConstant(Module &module, const Location &where, StringRef function) {
  return storedConstant(module, siteValue(module, where, function));
}

} // namespace gangway
