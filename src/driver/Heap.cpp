#include "driver/Heap.h"

#include "abi/gangway_cuda.h"
#include "support/Calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <array>

using namespace llvm;

namespace gangway::driver {
namespace {

/// After the device code is registered, and before the program's own constructors.
constexpr int startPriority = 101;

/// See abi/gangway_heap.h. Arguments that a replacement lacks, such as `nothrow`, are ignored.
constexpr std::array<std::pair<StringRef, StringRef>, 18> replacements{{
    {"malloc", "gw_heap_malloc"},
    {"calloc", "gw_heap_calloc"},
    {"realloc", "gw_heap_realloc"},
    {"aligned_alloc", "gw_heap_aligned_alloc"},
    {"memalign", "gw_heap_aligned_alloc"},
    {"posix_memalign", "gw_heap_posix_memalign"},
    {"free", "gw_heap_free"},
    {"_Znwm", "gw_heap_new"},
    {"_Znam", "gw_heap_new"},
    {"_ZnwmRKSt9nothrow_t", "gw_heap_malloc"},
    {"_ZnamRKSt9nothrow_t", "gw_heap_malloc"},
    {"_ZnwmSt11align_val_t", "gw_heap_aligned_new"},
    {"_ZnamSt11align_val_t", "gw_heap_aligned_new"},
    {"_ZdlPv", "gw_heap_free"},
    {"_ZdaPv", "gw_heap_free"},
    {"_ZdlPvm", "gw_heap_free"},
    {"_ZdaPvm", "gw_heap_free"},
    {"_ZdlPvSt11align_val_t", "gw_heap_free"},
}};

} // namespace

void redirectAllocations(Module &module, const Options &options) {
  if (!(options.managedHeap || options.pinnedHeap) ||
      !(options.targets & (GW_TARGET_GPU | GW_TARGET_EMU)))
    return;
  for (const auto &[name, replacement] : replacements)
    if (Function *usual = module.getFunction(name); usual && usual->isDeclaration())
      usual->replaceAllUsesWith(
          module.getOrInsertFunction(replacement, usual->getFunctionType()).getCallee());

  IRBuilder<> builder(module.getContext());
  Function *start = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                     Function::InternalLinkage, "gangway.heap", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", start));
  callExternal(builder, "gw_heap_start", builder.getVoidTy(),
               {builder.getInt32(options.managedHeap ? GW_CUDA_MANAGED : GW_CUDA_PINNED)});
  builder.CreateRetVoid();
  appendToGlobalCtors(module, start, startPriority);
}

} // namespace gangway::driver
