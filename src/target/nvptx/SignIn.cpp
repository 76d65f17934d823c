// The store by which a kernel tells the host that it has started. See gw_launch_header::running.
#include "abi/gangway_abi.h"
#include "target/nvptx/Steps.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gangway::nvptx {

void signIn(Module &module) {
  for (Function &kernel : make_early_inc_range(module)) {
    if (!kernel.hasFnAttribute(hasHeaderKey))
      continue;
    const auto field = [&](std::size_t offset) {
      Argument *argument = kernel.getArg(offset / sizeof(void *));
      for (const Attribute::AttrKind inferred : {Attribute::ReadNone, Attribute::Captures})
        argument->removeAttr(inferred);
      return argument;
    };
    kernel.removeFnAttr(Attribute::Memory);
    // The first block starts before the others. Its threads all store, since the test of a block's
    // number is made once for each warp, and that of a thread's would cost every thread.
    IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    SmallVector<Value *, 3> numbers;
    for (const Intrinsic::ID axis :
         {Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
          Intrinsic::nvvm_read_ptx_sreg_ctaid_z})
      numbers.push_back(builder.CreateIntrinsic(axis, {}));
    Value *isFirst = builder.CreateIsNull(builder.CreateOr(numbers));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(isFirst, builder.GetInsertPoint(), false));
    builder.CreateStore(
        field(offsetof(gw_launch_header, self)),
        builder.CreateAddrSpaceCast(field(offsetof(gw_launch_header, running)),
                                    builder.getPtrTy(NVPTXAS::ADDRESS_SPACE_GLOBAL)));
  }
}

} // namespace gangway::nvptx
