// The store by which a kernel tells the host that it has started. See gw_launch_header::running.
#include "abi/gangway_abi.h"
#include "target/nvptx/Steps.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gangway::nvptx {
namespace {

void enterIfZero(IRBuilderBase &builder, ArrayRef<Intrinsic::ID> indices) {
  SmallVector<Value *, 3> numbers;
  for (const Intrinsic::ID index : indices)
    numbers.push_back(builder.CreateIntrinsic(index, {}));
  Value *areZero = builder.CreateIsNull(builder.CreateOr(numbers));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(areZero, builder.GetInsertPoint(), false));
}

} // namespace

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
    // The first block starts before the others. Its number is tested first, since that is done once
    // for each warp.
    IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    using namespace Intrinsic;
    enterIfZero(builder, {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y,
                          nvvm_read_ptx_sreg_ctaid_z});
    enterIfZero(builder,
                {nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z});
    builder.CreateStore(
        field(offsetof(gw_launch_header, self)),
        builder.CreateAddrSpaceCast(field(offsetof(gw_launch_header, running)),
                                    builder.getPtrTy(NVPTXAS::ADDRESS_SPACE_GLOBAL)));
  }
}

} // namespace gangway::nvptx
