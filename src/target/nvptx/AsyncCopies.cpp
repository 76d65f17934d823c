// gw_simt_copy_async and its groups, as cp.async, or as plain copies where PTX lacks that.
#include "abi/gangway_simt.h"
#include "target/Reach.h"
#include "target/Records.h"
#include "target/nvptx/Steps.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/FormatVariadic.h>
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

std::string bothFormsOf(const IntrinsicInst &step) {
  for (const auto &[bytes, id] : copies)
    if (id == step.getIntrinsicID()) {
      const char *type = bytes == 4 ? ".b32" : (bytes == 8 ? ".b64" : ".v4 .b32");
      return formatv("{{ .reg {0} t; ld.global{0} t, [$1]; st.shared{0} [$0], t; }", type).str() +
             fromLevel(asyncCopyLevel, formatv("cp.async.{0}.shared.global [$0], [$1], {1};",
                                               bytes == 16 ? "cg" : "ca", bytes));
    }
  if (step.arg_empty())
    return fromLevel(asyncCopyLevel, "cp.async.commit_group;");
  return fromLevel(asyncCopyLevel,
                   formatv("cp.async.wait_group {0};",
                           cast<ConstantInt>(step.getArgOperand(0))->getZExtValue()));
}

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

void lowerAsyncCopies(Module &module, unsigned level) {
  if (level >= asyncCopyLevel)
    return;
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      auto *step = dyn_cast<IntrinsicInst>(&instruction);
      if (!step || !step->getCalledFunction()->getName().starts_with("llvm.nvvm.cp.async."))
        continue;
      const bool isCopy = step->arg_size() == 2;
      FunctionType *type =
          isCopy ? step->getFunctionType() : FunctionType::get(step->getType(), false);
      IRBuilder<>(step).CreateCall(
          InlineAsm::get(type, bothFormsOf(*step), isCopy ? "l,l,~{memory}" : "~{memory}", true),
          SmallVector<Value *>(isCopy ? step->args()
                                      : make_range(step->arg_end(), step->arg_end())));
      step->eraseFromParent();
    }
}

} // namespace gangway::nvptx
