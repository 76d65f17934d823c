#include "abi/gangway_image.h"
#include "abi/gangway_simt.h"
#include "target/Library.h"
#include "target/Reach.h"
#include "target/Records.h"
#include "target/nvptx/Steps.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>

#include <array>

using namespace llvm;

namespace gangway::nvptx {
namespace {

constexpr unsigned globalSpace = 1;
constexpr unsigned constantSpace = 4;

using Lowering = function_ref<Value *(IRBuilder<> &, CallInst &)>;

void replace(Module &module, StringRef name, Lowering lowering) {
  for (CallInst *call : callsTo(module, name)) {
    IRBuilder<> builder(call);
    replaceInstruction(*call, lowering(builder, *call));
  }
}

/// The intrinsic that the call's first argument selects.
Intrinsic::ID selected(const CallInst &call, ArrayRef<Intrinsic::ID> choices) {
  return choices[cast<ConstantInt>(call.getArgOperand(0))->getZExtValue() % choices.size()];
}

void lowerQuery(Module &module, StringRef name, ArrayRef<Intrinsic::ID> axes) {
  replace(module, name, [&](IRBuilder<> &builder, CallInst &call) {
    return builder.CreateIntrinsic(selected(call, axes), {});
  });
}

Value *lowerShuffle(IRBuilder<> &builder, CallInst &call) {
  const Intrinsic::ID id =
      selected(call, {Intrinsic::nvvm_shfl_sync_idx_i32, Intrinsic::nvvm_shfl_sync_up_i32,
                      Intrinsic::nvvm_shfl_sync_down_i32, Intrinsic::nvvm_shfl_sync_bfly_i32});
  // PTX wants the mask of the segment in the second byte, and the last lane in the first.
  Value *segment = builder.CreateShl(
      builder.CreateSub(builder.getInt32(GW_WARP_SIZE), call.getArgOperand(4)), 8);
  Value *bounds = builder.CreateOr(segment, id == Intrinsic::nvvm_shfl_sync_up_i32 ? 0 : 31);
  return builder.CreateIntrinsic(
      id, {call.getArgOperand(1), call.getArgOperand(2), call.getArgOperand(3), bounds});
}

void lowerSimt(Module &module) {
  using namespace Intrinsic;
  lowerQuery(module, "gw_simt_thread_index",
             {nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z});
  lowerQuery(module, "gw_simt_block_index",
             {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_ctaid_z});
  lowerQuery(module, "gw_simt_block_size",
             {nvvm_read_ptx_sreg_ntid_x, nvvm_read_ptx_sreg_ntid_y, nvvm_read_ptx_sreg_ntid_z});
  lowerQuery(
      module, "gw_simt_grid_size",
      {nvvm_read_ptx_sreg_nctaid_x, nvvm_read_ptx_sreg_nctaid_y, nvvm_read_ptx_sreg_nctaid_z});
  lowerQuery(module, "gw_simt_fence", {nvvm_membar_cta, nvvm_membar_gl, nvvm_membar_sys});
  replace(module, "gw_simt_barrier", [](IRBuilder<> &builder, CallInst &) {
    return builder.CreateIntrinsic(nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
  });
  replace(module, "gw_simt_barrier_count", [](IRBuilder<> &builder, CallInst &call) {
    return builder.CreateIntrinsic(
        nvvm_barrier_cta_red_popc_aligned_all,
        {builder.getInt32(0), builder.CreateIsNotNull(call.getArgOperand(0))});
  });
  replace(module, "gw_simt_warp_barrier", [](IRBuilder<> &builder, CallInst &call) {
    return builder.CreateIntrinsic(nvvm_bar_warp_sync, {call.getArgOperand(0)});
  });
  replace(module, "gw_simt_shuffle", lowerShuffle);
  replace(module, "gw_simt_ballot", [](IRBuilder<> &builder, CallInst &call) {
    return builder.CreateIntrinsic(
        nvvm_vote_ballot_sync,
        {call.getArgOperand(0), builder.CreateIsNotNull(call.getArgOperand(1))});
  });
  replace(module, "gw_simt_active_mask", [](IRBuilder<> &builder, CallInst &) {
    return builder.CreateIntrinsic(nvvm_activemask, {});
  });
  replace(module, "gw_simt_keep", [](IRBuilder<> &, CallInst &) { return nullptr; });
  replace(module, "gw_simt_opaque", [](IRBuilder<> &builder, CallInst &call) {
    CallInst *move = emitOpaque(builder, call.getArgOperand(0));
    move->setAttributes(call.getAttributes());
    return move;
  });
  replace(module, "gw_simt_dynamic_shared", [&](IRBuilder<> &builder, CallInst &) {
    constexpr StringLiteral name = "gangway_dynamic_shared";
    Type *type = ArrayType::get(builder.getInt8Ty(), 0);
    GlobalVariable *memory = module.getOrInsertGlobal(name, type, [&] {
      return new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage, nullptr, name,
                                nullptr, GlobalValue::NotThreadLocal, GW_SHARED_ADDRESS_SPACE);
    });
    memory->setAlignment(Align(16));
    return builder.CreateAddrSpaceCast(memory, builder.getPtrTy());
  });
}

/// One thread of each block arrives for it. Together they add 2^31 to a word that the driver gives
/// each cooperative launch, so its top bit flips when the last has come.
Function *defineGridBarrier(Module &module) {
  using namespace Intrinsic;
  LLVMContext &context = module.getContext();
  IRBuilder<> builder(context);
  Function *function = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                        GlobalValue::InternalLinkage, "grid_barrier", module);
  function->setConvergent();
  function->addFnAttr(Attribute::AlwaysInline);
  const auto block = [&] { return BasicBlock::Create(context, "", function); };
  const auto read = [&](ID id) { return builder.CreateIntrinsic(id, {}); };
  const auto isFirst = [&](ID x, ID y, ID z) {
    return builder.CreateIsNull(builder.CreateOr({read(x), read(y), read(z)}));
  };
  BasicBlock *entry = block(), *arrive = block(), *poll = block(), *pass = block(), *end = block();

  builder.SetInsertPoint(entry);
  builder.CreateIntrinsic(nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
  builder.CreateCondBr(
      isFirst(nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z), arrive,
      end);

  builder.SetInsertPoint(arrive);
  Value *workspace = builder.CreateOr(
      builder.CreateShl(builder.CreateZExt(read(nvvm_read_ptx_sreg_envreg1), builder.getInt64Ty()),
                        32),
      builder.CreateZExt(read(nvvm_read_ptx_sreg_envreg2), builder.getInt64Ty()));
  Value *word = builder.CreateConstGEP1_32(
      builder.getInt32Ty(), builder.CreateIntToPtr(workspace, builder.getPtrTy()), 1);
  Value *blocks = builder.CreateMul(
      builder.CreateMul(read(nvvm_read_ptx_sreg_nctaid_x), read(nvvm_read_ptx_sreg_nctaid_y)),
      read(nvvm_read_ptx_sreg_nctaid_z));
  Value *share = builder.CreateSelect(
      isFirst(nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_ctaid_z),
      builder.CreateSub(builder.getInt32((1U << 31U) + 1), blocks), builder.getInt32(1));
  Value *before =
      builder.CreateAtomicRMW(AtomicRMWInst::Add, word, share, Align(4), AtomicOrdering::Release);
  builder.CreateBr(poll);

  builder.SetInsertPoint(poll);
  Value *now = builder.CreateLoad(builder.getInt32Ty(), word, /*isVolatile=*/true);
  builder.CreateCondBr(builder.CreateIsNeg(builder.CreateXor(before, now)), pass, poll);

  builder.SetInsertPoint(pass);
  read(nvvm_membar_gl);
  builder.CreateBr(end);

  builder.SetInsertPoint(end);
  builder.CreateIntrinsic(nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
  builder.CreateRetVoid();
  return function;
}

void lowerGroups(Module &module) {
  using namespace Intrinsic;
  Function *gridBarrier = nullptr;
  replace(module, "gw_simt_grid_barrier", [&](IRBuilder<> &builder, CallInst &) {
    gridBarrier = gridBarrier ? gridBarrier : defineGridBarrier(module);
    return builder.CreateCall(gridBarrier);
  });
  replace(module, "gw_simt_cluster_barrier", [](IRBuilder<> &builder, CallInst &) {
    builder.CreateIntrinsic(nvvm_barrier_cluster_arrive, {});
    return builder.CreateIntrinsic(nvvm_barrier_cluster_wait, {});
  });
  replace(module, "gw_simt_cluster_shared", [](IRBuilder<> &builder, CallInst &call) {
    return builder.CreateIntrinsic(nvvm_mapa, SmallVector<Value *>(call.args()));
  });
  for (const auto &[name, id] :
       {std::pair<StringRef, ID>{"gw_simt_cluster_rank", nvvm_read_ptx_sreg_cluster_ctarank},
        {"gw_simt_cluster_size", nvvm_read_ptx_sreg_cluster_nctarank},
        {"gw_simt_cycles", nvvm_read_ptx_sreg_clock64},
        {"gw_simt_nanoseconds", nvvm_read_ptx_sreg_globaltimer}})
    replace(module, name,
            [&](IRBuilder<> &builder, CallInst &) { return builder.CreateIntrinsic(id, {}); });
}

Value *lowerRounded(IRBuilder<> &builder, CallInst &call) {
  constexpr std::array<std::pair<StringRef, unsigned>, 5> operations{
      {{"add", 2}, {"mul", 2}, {"div", 2}, {"sqrt", 1}, {"fma", 3}}};
  constexpr std::array<StringRef, 4> roundings{"rn", "rz", "rp", "rm"};
  const std::uint64_t how = cast<ConstantInt>(call.getArgOperand(0))->getZExtValue();
  const auto &[operation, operands] = operations.at(how / roundings.size());
  const std::string name = ("llvm.nvvm." + operation + "." + roundings.at(how % roundings.size()) +
                            (call.getType()->isFloatTy() ? ".f" : ".d"))
                               .str();
  return builder.CreateIntrinsic(
      Intrinsic::lookupIntrinsicID(name),
      SmallVector<Value *>(call.arg_begin() + 1, call.arg_begin() + 1 + operands));
}

void lowerSystemCalls(Module &module) {
  replace(module, "gw_simt_output", [&](IRBuilder<> &builder, CallInst &) {
    Type *type = ArrayType::get(builder.getPtrTy(), sizeof(gw_output) / sizeof(void *));
    return builder.CreateAddrSpaceCast(
        module.getOrInsertGlobal(GW_OUTPUT_SYMBOL, type,
                                 [&] {
                                   return new GlobalVariable(
                                       module, type, false, GlobalValue::ExternalLinkage,
                                       Constant::getNullValue(type), GW_OUTPUT_SYMBOL, nullptr,
                                       GlobalValue::NotThreadLocal, constantSpace,
                                       /*isExternallyInitialized=*/true);
                                 }),
        builder.getPtrTy());
  });
  replace(module, "gw_simt_write", [](IRBuilder<> &, CallInst &) { return nullptr; });
  replace(module, packedPrintName, [](IRBuilder<> &builder, CallInst &call) {
    return callExternal(builder, "vprintf", call.getType(), SmallVector<Value *>(call.args()));
  });
  replace(module, "__assert_fail", [](IRBuilder<> &builder, CallInst &call) {
    SmallVector<Value *> arguments(call.args());
    arguments.push_back(builder.getInt64(sizeof(char)));
    callExternal(builder, "__assertfail", builder.getVoidTy(), arguments);
    return builder.CreateIntrinsic(Intrinsic::trap, {});
  });
}

/// Cards before 7.0 have only relaxed atomics, so stronger orders become fences around them.
template <typename Atomic>
void relax(Atomic &atomic, AtomicOrdering order) {
  IRBuilder<> builder(&atomic);
  if (isReleaseOrStronger(order))
    builder.CreateIntrinsic(Intrinsic::nvvm_membar_gl, {});
  builder.SetInsertPoint(atomic.getNextNode());
  if (isAcquireOrStronger(order))
    builder.CreateIntrinsic(Intrinsic::nvvm_membar_gl, {});
  if constexpr (std::is_same_v<Atomic, AtomicCmpXchgInst>) {
    atomic.setSuccessOrdering(AtomicOrdering::Monotonic);
    atomic.setFailureOrdering(AtomicOrdering::Monotonic);
  } else {
    atomic.setOrdering(AtomicOrdering::Monotonic);
  }
  atomic.setSyncScopeID(atomic.getContext().getOrInsertSyncScopeID("device"));
}

void lowerAtomic(Instruction &instruction) {
  if (auto *load = dyn_cast<LoadInst>(&instruction))
    relax(*load, load->getOrdering());
  else if (auto *store = dyn_cast<StoreInst>(&instruction))
    relax(*store, store->getOrdering());
  else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    relax(*update, update->getOrdering());
  else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    relax(*exchange, exchange->getMergedOrdering());
  else
    replaceInstruction(instruction,
                       IRBuilder<>(&instruction).CreateIntrinsic(Intrinsic::nvvm_membar_gl, {}));
}

void retargetFunction(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::prefetch)
      call->eraseFromParent();
    else if (instruction.isAtomic())
      lowerAtomic(instruction);
  }
  if (const std::optional<DeviceFlags> flags = deviceFlagsOf(function); flags && flags->flushes())
    function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  if (function.hasLocalLinkage())
    function.setName("gw_" + function.getName());
}

/// Given a limit, ptxas no longer sees to it that the kernel's largest block fits a multiprocessor.
/// That has four banks of registers, each for whole warps, which take them eight to a thread.
unsigned registerLimitOf(const DeviceKernel &kernel) {
  constexpr unsigned banks = 4, registersInBank = 16384, granule = 8, mostInThread = 255;
  const unsigned asked = std::min(kernel.compiledWith.maxRegisters, mostInThread);
  if (!kernel.source.maxThreads)
    return asked;
  const unsigned warps = divideCeil(kernel.source.maxThreads, unsigned{GW_WARP_SIZE}) *
                         std::max(kernel.blocks.perMultiprocessor, 1U);
  const unsigned threadsInBank = divideCeil(warps, banks) * GW_WARP_SIZE;
  return std::min(asked, std::max(registersInBank / threadsInBank / granule, 1U) * granule);
}

/// The table goes to constant memory, which every thread reads at the cost of a register.
void moveSlots(Module &module) {
  GlobalVariable *table = module.getNamedGlobal(GW_SLOTS_SYMBOL);
  if (!table)
    return;
  auto *moved = new GlobalVariable(
      module, table->getValueType(), false, table->getLinkage(), table->getInitializer(), "",
      nullptr, GlobalValue::NotThreadLocal, constantSpace, /*isExternallyInitialized=*/true);
  moved->takeName(table);
  table->replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(moved, table->getType()));
  table->eraseFromParent();
}

/// Full line tables would mark the PTX as a debug build, which ptxas does not optimise.
void keepOnlyLineDirectives(Module &module) {
  stripNonLineTableDebugInfo(module);
  DebugInfoFinder finder;
  finder.processModule(module);
  if (finder.compile_unit_count() == 0)
    return;
  DIFile *file = (*finder.compile_units().begin())->getFile();
  module.getNamedMetadata("llvm.dbg.cu")->clearOperands();
  DIBuilder builder(module);
  DICompileUnit *unit =
      builder.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C), file, "Gangway", true, "",
                                0, "", DICompileUnit::DebugDirectivesOnly);
  for (DISubprogram *routine : finder.subprograms())
    if (routine->isDefinition())
      routine->replaceUnit(unit);
  builder.finalize();
}

bool isSlot(const Value *value) {
  const auto *load = dyn_cast<LoadInst>(value);
  return load && getUnderlyingObject(load->getPointerOperand())->getName() == GW_SLOTS_SYMBOL;
}

/// A cast there and back, from which the code generator infers the space of all derived pointers.
void assumeGlobal(LoadInst &pointer) {
  IRBuilder<> builder(pointer.getNextNode());
  Value *global = builder.CreateAddrSpaceCast(&pointer, builder.getPtrTy(globalSpace));
  pointer.replaceUsesWithIf(builder.CreateAddrSpaceCast(global, pointer.getType()),
                            [&](const Use &use) { return use.getUser() != global; });
}

} // namespace

CallInst *emitOpaque(IRBuilderBase &builder, Value *value) {
  FunctionType *type = FunctionType::get(value->getType(), value->getType(), false);
  CallInst *move =
      builder.CreateCall(InlineAsm::get(type, "mov.b64 $0, $1;", "=l,l", false), value);
  move->setDoesNotAccessMemory();
  return move;
}

void retarget(Module &module, const DeviceProgram &program, const GpuOptions &options) {
  if (options.lineInfo)
    keepOnlyLineDirectives(module);
  else
    StripDebugInfo(module);
  lowerSimt(module);
  prepareAsyncCopies(module);
  prepareProducts(module);
  lowerGroups(module);
  replace(module, "gw_simt_rounded_float", lowerRounded);
  replace(module, "gw_simt_rounded_double", lowerRounded);
  lowerSystemCalls(module);
  moveSlots(module);
  for (Function &function : module)
    if (!function.isDeclaration())
      retargetFunction(function);
  for (const DeviceKernel &kernel : program.kernels) {
    Function &function = *module.getFunction(kernel.name);
    function.setCallingConv(CallingConv::PTX_Kernel);
    if (kernel.source.hasHeader)
      function.addFnAttr(hasHeaderKey);
    // One that works in its stack gains little from registers.
    if ((kernel.flags & GW_KERNEL_FEW_BLOCKS) && !(kernel.flags & GW_KERNEL_GROWS_STACK))
      function.addFnAttr(mayBeSmallKey);
    if (kernel.batchesLoads)
      function.addFnAttr(batchesLoadsKey);
    if (kernel.source.maxThreads)
      function.addFnAttr("nvvm.maxntid", utostr(kernel.source.maxThreads));
    if (kernel.blocks.perMultiprocessor > 1)
      function.addFnAttr("nvvm.minctasm", utostr(kernel.blocks.perMultiprocessor));
    if (kernel.blocks.cluster[0])
      function.addFnAttr(
          "nvvm.cluster_dim",
          join(map_range(kernel.blocks.cluster, [](unsigned n) { return utostr(n); }), ","));
    if (kernel.compiledWith.maxRegisters)
      function.addFnAttr("nvvm.maxnreg", utostr(registerLimitOf(kernel)));
    // The device library allows contraction, since it does not know its callers.
    if (!kernel.compiledWith.contract)
      for (const auto &[reached, cause] : reachedFrom(&function))
        if (auto *callee = dyn_cast<Function>(reached))
          allowContraction(*callee, false);
  }
}

void markGlobalPointers(Module &module) {
  SmallSetVector<LoadInst *, 16> pointers;
  for (Function &function : module) {
    for (Instruction &instruction : instructions(function)) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      if (load && isSlot(load)) {
        pointers.insert(load);
      } else if (load && load->hasMetadata(LLVMContext::MD_invariant_load)) {
        // What stays the same for a whole kernel is in neither its stack nor its shared memory.
        if (auto *base = dyn_cast<LoadInst>(getUnderlyingObject(load->getPointerOperand())))
          pointers.insert(base);
      }
    }
  }
  for (LoadInst *pointer : pointers)
    if (pointer->getType()->isPointerTy() && pointer->getType()->getPointerAddressSpace() == 0)
      assumeGlobal(*pointer);
}

void alignDynamicStack(Module &module) {
  constexpr std::uint64_t alignment = 16;
  for (Function &function : module) {
    for (Instruction &instruction : instructions(function)) {
      auto *array = dyn_cast<AllocaInst>(&instruction);
      if (!array || array->isStaticAlloca())
        continue;
      IRBuilder<> builder(array);
      Value *bytes = builder.CreateMul(
          builder.CreateZExtOrTrunc(array->getArraySize(), builder.getInt64Ty()),
          builder.getInt64(module.getDataLayout().getTypeAllocSize(array->getAllocatedType())));
      array->setOperand(
          0,
          builder.CreateAnd(builder.CreateAdd(bytes, builder.getInt64(alignment - 1)), -alignment));
      array->setAllocatedType(builder.getInt8Ty());
      array->setAlignment(std::max(array->getAlign(), Align(alignment)));
    }
  }
}

} // namespace gangway::nvptx
