// gw_simt_copy_async and its groups, as cp.async, or as plain copies where PTX lacks that.
#include "abi/gangway_simt.h"
#include "target/Reach.h"
#include "target/Records.h"
#include "target/nvptx/Steps.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace gangway::nvptx {
namespace {

constexpr unsigned asyncCopyLevel = 80;

/// By size. Only the widest can go past the first cache.
constexpr std::array<std::pair<unsigned, Intrinsic::ID>, 3> copies{
    {{4, Intrinsic::nvvm_cp_async_ca_shared_global_4},
     {8, Intrinsic::nvvm_cp_async_ca_shared_global_8},
     {16, Intrinsic::nvvm_cp_async_cg_shared_global_16}}};

} // namespace

void prepareAsyncCopies(Module &module) {
  for (CallInst *call : callsTo(module, "gw_simt_copy_async")) {
    IRBuilder<> builder(call);
    const std::uint64_t bytes = cast<ConstantInt>(call->getArgOperand(0))->getZExtValue();
    const auto *copy = find_if(copies, [&](const auto &each) { return each.first == bytes; });
    if (copy == copies.end())
      internalError("an asynchronous copy has " + Twine(bytes) + " bytes");
    const auto inSpace = [&](unsigned operand, unsigned space) {
      return builder.CreateAddrSpaceCast(call->getArgOperand(operand), builder.getPtrTy(space));
    };
    builder.CreateIntrinsic(copy->second, {inSpace(1, GW_SHARED_ADDRESS_SPACE),
                                           inSpace(2, NVPTXAS::ADDRESS_SPACE_GLOBAL)});
    call->eraseFromParent();
  }
  for (const auto &[name, id] : {std::pair<StringRef, Intrinsic::ID>{
                                     "gw_simt_copy_commit", Intrinsic::nvvm_cp_async_commit_group},
                                 {"gw_simt_copy_wait", Intrinsic::nvvm_cp_async_wait_group}})
    for (CallInst *call : callsTo(module, name)) {
      IRBuilder<>(call).CreateIntrinsic(id, SmallVector<Value *>(call->args()));
      call->eraseFromParent();
    }
}

bool isAsyncCopyStep(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getCalledFunction()->getName().starts_with("llvm.nvvm.cp.async.");
}

void lowerAsyncCopies(Module &module, unsigned level) {
  if (level >= asyncCopyLevel)
    return;
  for (Function &function : module)
    for (Instruction &step : make_early_inc_range(instructions(function))) {
      if (!isAsyncCopyStep(step))
        continue;
      IRBuilder<> builder(&step);
      for (const auto &[bytes, id] : copies)
        if (id == cast<IntrinsicInst>(step).getIntrinsicID()) {
          Type *words = FixedVectorType::get(builder.getInt32Ty(), bytes / 4);
          builder.CreateAlignedStore(
              builder.CreateAlignedLoad(words, step.getOperand(1), Align(bytes)),
              step.getOperand(0), Align(bytes));
        }
      step.eraseFromParent();
    }
}

} // namespace gangway::nvptx
