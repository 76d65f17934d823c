#include "frontend/fortran/ir/ByteOrder.h"

#include "support/Calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace gangway::fortran {

void openWithByteOrder(Module &module, StringRef order) {
  for (const StringRef name : {"_FortranAioBeginOpenUnit", "_FortranAioBeginOpenNewUnit"})
    if (Function *begin = module.getFunction(name))
      for (User *statement : begin->users()) {
        IRBuilder<> builder(cast<CallInst>(statement)->getNextNode());
        callExternal(
            builder, "_FortranAioSetConvert", builder.getInt1Ty(),
            {statement, builder.CreateGlobalString(order), builder.getInt64(order.size())});
      }
}

} // namespace gangway::fortran
