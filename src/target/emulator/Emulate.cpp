#include "target/emulator/Emulate.h"

#include "abi/gangway_emulator.h"
#include "abi/gangway_image.h"
#include "abi/gangway_simt.h"
#include "markers/Annotations.h"
#include "target/Library.h"
#include "target/Passes.h"
#include "target/Reach.h"
#include "target/Records.h"
#include "target/Stack.h"
#include "target/emulator/AccessNames.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/Process.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <map>

using namespace llvm;

namespace gangway {
namespace {

/// The optimiser adds such a load when it moves a store out of a loop. The program reads nothing.
bool isOnlyPutBack(const LoadInst &load) {
  SetVector<const Value *> values;
  values.insert(&load);
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (const User *user : values[i]->users()) {
      const auto *store = dyn_cast<StoreInst>(user);
      if (isa<PHINode>(user) || (isa<SelectInst>(user) && user->getOperand(0) != values[i]))
        values.insert(user);
      else if (!store || getUnderlyingObject(store->getPointerOperand()) !=
                             getUnderlyingObject(load.getPointerOperand()))
        return false;
    }
  }
  // One that selects among elements without a loop is the program's own.
  return load.isSimple() && any_of(values, [&](const Value *each) {
           const auto *phi = dyn_cast<PHINode>(each);
           return phi && all_of(phi->incoming_values(),
                                [&](const Value *source) { return values.contains(source); });
         });
}

class Rewriter {
public:
  explicit Rewriter(const DeviceProgram &program)
      : program(program), module(*program.module), builder(module.getContext()) {}

  /// Before optimisation, so that copies of one barrier keep one site.
  void lowerOperations() {
    for (const StringRef name :
         {"thread_index", "block_index", "block_size", "grid_size", "dynamic_shared",
          "cluster_rank", "cluster_size", "rounded_float", "rounded_double"})
      replace(("gw_simt_" + name).str(), [&](CallInst &call) {
        CallInst *query = callExternal(builder, ("gw_emu_" + name).str(), call.getType(),
                                       SmallVector<Value *>(call.args()));
        named(query, call);
        query->setDoesNotAccessMemory();
        query->addFnAttr(Attribute::WillReturn);
        return query;
      });
    replace("gw_simt_barrier",
            [&](CallInst &call) { return meet(call, "gw_emu_barrier", {builder.getInt32(0)}); });
    replace("gw_simt_warp_barrier", [&](CallInst &call) {
      return meet(call, "gw_emu_ballot", {call.getArgOperand(0), builder.getInt32(0)});
    });
    for (const auto &[from, to] : {std::pair{"gw_simt_barrier_count", "gw_emu_barrier"},
                                   {"gw_simt_shuffle", "gw_emu_shuffle"},
                                   {"gw_simt_ballot", "gw_emu_ballot"},
                                   {"gw_simt_active_mask", "gw_emu_active_mask"},
                                   {"gw_simt_grid_barrier", "gw_emu_grid_barrier"},
                                   {"gw_simt_cluster_barrier", "gw_emu_cluster_barrier"}})
      replace(from,
              [&](CallInst &call) { return meet(call, to, SmallVector<Value *>(call.args())); });
    replace("gw_simt_cluster_shared", [&](CallInst &call) {
      return callExternal(builder, "gw_emu_cluster_shared", call.getType(),
                          {sharedSite(call), call.getArgOperand(0), call.getArgOperand(1)});
    });
    for (const StringRef name : {"copy_async", "copy_commit", "copy_wait", "multiply"})
      replace(("gw_simt_" + name).str(), [&](CallInst &call) {
        SmallVector<Value *> arguments{sharedSite(call)};
        append_range(arguments, call.args());
        return callExternal(builder, ("gw_emu_" + name).str(), call.getType(), arguments);
      });
    for (const StringRef name : {"gw_simt_cycles", "gw_simt_nanoseconds"})
      replace(name, [&](CallInst &call) {
        return callExternal(builder, "gw_emu_nanoseconds", call.getType(), {});
      });
    replace("gw_simt_output",
            [](CallInst &call) { return Constant::getNullValue(call.getType()); });
    replace("gw_simt_write", [&](CallInst &call) {
      return callExternal(builder, "gw_emu_print", call.getType(),
                          SmallVector<Value *>(call.args()));
    });
    if (GlobalVariable *room = module.getNamedGlobal(GW_STACK_ROOM_SYMBOL)) {
      for (User *load : make_early_inc_range(room->users())) {
        builder.SetInsertPoint(cast<Instruction>(load));
        replaceInstruction(*cast<Instruction>(load),
                           callExternal(builder, "gw_emu_stack_room", load->getType(), {}));
      }
      room->eraseFromParent();
    }
    replace("gw_simt_opaque", [](CallInst &call) { return call.getArgOperand(0); });
    replace("gw_simt_can_multiply", [&](CallInst &) { return builder.getInt32(1); });
    replace("gw_simt_fence", [&](CallInst &) { return fence(); });
  }

  /// After optimisation, which knows the C library's functions and may remove or add calls.
  void lowerLibrary() {
    replace("gw_simt_keep", [](CallInst &) { return nullptr; });
    replace("malloc", [&](CallInst &call) {
      return named(
          callExternal(builder, "gw_emu_malloc", builder.getPtrTy(), {call.getArgOperand(0)}),
          call);
    });
    for (const auto &[from, to, count] : {std::tuple{"free", "gw_emu_free", 1},
                                          {"__assert_fail", "gw_emu_assert_fail", 1},
                                          {packedPrintName.data(), "gw_emu_vprintf", 2}})
      replace(from, [&](CallInst &call) {
        SmallVector<Value *> arguments{sharedSite(call)};
        arguments.append(call.arg_begin(), call.arg_begin() + count);
        return callExternal(builder, to, call.getType(), arguments);
      });
    for (const StringRef name : {"llvm.trap", "llvm.debugtrap", "llvm.ubsantrap"})
      replace(name, [&](CallInst &call) {
        return callExternal(builder, "gw_emu_trap", call.getType(), {sharedSite(call)});
      });
  }

  /// Counts the least that each recursive call would take of a card's stack: its variables that are
  /// in memory, its return address, and one value that it keeps across the call.
  void countFrames() {
    constexpr std::int64_t leastFrameBytes = 16;
    for (Function *function : recursiveFunctions(module)) {
      std::int64_t bytes = leastFrameBytes;
      for (const Instruction &instruction : function->getEntryBlock())
        if (const auto *variable = dyn_cast<AllocaInst>(&instruction))
          bytes += static_cast<std::int64_t>(
              variable->getAllocationSize(module.getDataLayout()).value_or(TypeSize::getZero()));
      const auto grow = [&](Instruction &position, std::int64_t by) {
        builder.SetInsertPoint(&position);
        callExternal(builder, "gw_emu_grow_stack", builder.getVoidTy(),
                     {sharedSite(position), builder.getInt64(by)});
      };
      grow(*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), bytes);
      for (BasicBlock &block : *function)
        if (isa<ReturnInst>(block.getTerminator()))
          grow(*block.getTerminator(), -bytes);
    }
  }

  /// Last, since these loads need no check. A call would cost a light kernel a fifth of its time.
  void inlineQueries() {
    for (const auto &[name, offset] :
         {std::pair{"gw_emu_thread_index", offsetof(gw_emu_place, thread_index)},
          {"gw_emu_block_index", offsetof(gw_emu_place, block_index)},
          {"gw_emu_block_size", offsetof(gw_emu_place, block_size)},
          {"gw_emu_grid_size", offsetof(gw_emu_place, grid_size)}})
      replace(name, [&](CallInst &call) {
        return builder.CreateLoad(call.getType(),
                                  builder.CreateGEP(call.getType(), fieldOf("gw_emu_here", offset),
                                                    call.getArgOperand(0)));
      });
  }

  void hookAccesses(Function &function) {
    const SmallVector<Instruction *> all(make_pointer_range(instructions(function)));
    names.clear();
    for (const Instruction *instruction : all)
      if (instruction->mayReadOrWriteMemory())
        for (const Use &operand : instruction->operands())
          if (operand->getType()->isPointerTy() && !isa<Function>(operand))
            names[&operand] = nameOfAccessed(operand, program);
    for (Instruction *instruction : all) {
      builder.SetInsertPoint(instruction);
      if (auto *load = dyn_cast<LoadInst>(instruction))
        hook(load->getOperandUse(0), sizeOf(load->getType()), isOnlyPutBack(*load));
      else if (auto *store = dyn_cast<StoreInst>(instruction))
        hook(store->getOperandUse(1), sizeOf(store->getValueOperand()->getType()), true);
      else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
        hook(instruction->getOperandUse(0), sizeOf(instruction->getOperand(1)->getType()), true);
      else if (auto *call = dyn_cast<CallInst>(instruction))
        hookArguments(*call);
      else if (isa<FenceInst>(instruction))
        fence();
    }
  }

  [[nodiscard]] bool isSite(const GlobalVariable &variable) const {
    return variable.getName().starts_with(sitePrefix);
  }

private:
  static constexpr StringLiteral sitePrefix = "gw.site";

  /// A call that returns a variable's memory has the variable's name.
  static CallInst *named(CallInst *replacement, const CallInst &call) {
    if (const StringRef name = sourceNameOf(call); !name.empty())
      markAllocation(*replacement, name);
    return replacement;
  }

  void replace(StringRef name, function_ref<Value *(CallInst &)> replacement) {
    for (CallInst *call : callsTo(module, name)) {
      builder.SetInsertPoint(call);
      replaceInstruction(*call, replacement(*call));
    }
  }

  /// A site that stays distinct from all others, even from one with the same line.
  GlobalVariable *uniqueSite(const Location &where, StringRef accessed = "") {
    GlobalVariable *site = storedConstant(
        module,
        ConstantStruct::getAnon({siteValue(module, where, ""), textConstant(module, accessed)}));
    site->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    site->setExternallyInitialized(true);
    site->setName(sitePrefix);
    return site;
  }

  Constant *sharedSite(const Instruction &instruction, const std::string &accessed = "") {
    const Location where = locationOf(instruction);
    Constant *&site = sites[{where.file, where.line, accessed}];
    if (!site)
      site = uniqueSite(where, accessed);
    return site;
  }

  CallInst *meet(CallInst &call, StringRef name, SmallVector<Value *> arguments) {
    arguments.insert(arguments.begin(), uniqueSite(locationOf(call)));
    CallInst *meeting = callExternal(builder, name, builder.getInt32Ty(), arguments);
    meeting->setConvergent();
    meeting->setCannotMerge();
    return meeting;
  }

  CallInst *fence() { return callExternal(builder, "gw_emu_fence", builder.getVoidTy(), {}); }

  Value *sizeOf(Type *type) {
    return builder.getInt64(module.getDataLayout().getTypeStoreSize(type));
  }

  /// Only the thread's own variables, and the table of slots, need no check.
  static bool isPrivate(const Value *pointer) {
    const Value *object = getUnderlyingObject(pointer);
    return isa<AllocaInst>(object) || object->getName() == GW_SLOTS_SYMBOL;
  }

  /// The runtime knows only that such memory is the thread's or the block's, and would let an
  /// access run on into the next variable.
  void checkWithinVariable(const Use &pointer, Value *bytes, bool isWrite) {
    const DataLayout &layout = module.getDataLayout();
    Value *variable = getUnderlyingObject(pointer.get());
    std::optional<TypeSize> size;
    if (const auto *local = dyn_cast<AllocaInst>(variable))
      size = local->getAllocationSize(layout);
    else if (const auto *global = dyn_cast<GlobalVariable>(variable);
             global && !global->isDeclaration())
      size = layout.getTypeAllocSize(global->getValueType());
    const auto *count = dyn_cast<ConstantInt>(bytes);
    if (!size || !count || count->isZero())
      return;
    const std::uint64_t places =
        *size + 1 - std::min<std::uint64_t>(count->getZExtValue(), *size + 1);
    if (std::int64_t known = 0;
        GetPointerBaseWithConstantOffset(pointer.get(), known, layout) == variable &&
        static_cast<std::uint64_t>(known) < places)
      return;
    auto *access = cast<Instruction>(pointer.getUser());
    Type *word = builder.getInt64Ty();
    Value *offset = builder.CreateSub(builder.CreatePtrToInt(pointer, word),
                                      builder.CreatePtrToInt(variable, word));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        builder.CreateICmpUGE(offset, builder.getInt64(places)), access, true,
        MDBuilder(module.getContext()).createUnlikelyBranchWeights()));
    callExternal(builder, "gw_emu_outside", builder.getVoidTy(),
                 {sharedSite(*access, names.lookup(&pointer)), offset,
                  builder.getInt64(count->getZExtValue()), builder.getInt64(*size),
                  builder.getInt32(isWrite)});
    builder.SetInsertPoint(access);
  }

  void hook(Use &pointer, Value *bytes, bool isWrite) {
    checkWithinVariable(pointer, bytes, isWrite);
    if (isPrivate(pointer))
      return;
    const auto &access = *cast<Instruction>(pointer.getUser());
    SmallVector<Value *> arguments{sharedSite(access, names.lookup(&pointer)),
                                   builder.CreateAddrSpaceCast(pointer, builder.getPtrTy()),
                                   builder.CreateZExt(bytes, builder.getInt64Ty())};
    StringRef name = isWrite ? "gw_emu_write" : "gw_emu_read";
    if (access.isAtomic() || access.isVolatile()) {
      name = "gw_emu_atomic";
      arguments.push_back(builder.getInt32(isWrite));
    }
    const auto *size = dyn_cast<ConstantInt>(bytes);
    Value *checked = nullptr;
    if (name != "gw_emu_atomic" && size && size->getZExtValue() <= GW_EMU_QUICK_BYTES)
      checked = callUnlessValid(name, arguments, size->getZExtValue());
    else
      checked = callExternal(builder, name, builder.getPtrTy(), arguments);
    pointer.set(builder.CreateAddrSpaceCast(checked, pointer->getType()));
  }

  Value *fieldOf(StringRef variable, std::size_t offset) {
    Type *byte = builder.getInt8Ty();
    return builder.CreateConstGEP1_64(byte, module.getOrInsertGlobal(variable, byte), offset);
  }

  /// Each function reads it once.
  Value *mapField(std::size_t offset, Type *type) {
    Function *function = builder.GetInsertBlock()->getParent();
    Value *&field = mapFields[{function, offset}];
    if (!field)
      field = new LoadInst(type, fieldOf("gw_emu_quick", offset), "",
                           function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    return field;
  }

  /// The test that gw_emu_map describes, or for a variable of this module a test of its bounds.
  Value *callUnlessValid(StringRef name, ArrayRef<Value *> arguments, std::uint64_t bytes) {
    Type *word = builder.getInt64Ty();
    Value *pointer = arguments[1];
    Value *limit = mapField(offsetof(gw_emu_map, bytes), word);
    Instruction *access = &*builder.GetInsertPoint();
    BasicBlock *test = access->getParent();
    BasicBlock *after = test->splitBasicBlock(access);
    test->getTerminator()->eraseFromParent();
    const auto newBlock = [&] {
      return BasicBlock::Create(module.getContext(), "", test->getParent(), after);
    };
    BasicBlock *slow = newBlock();
    builder.SetInsertPoint(test);
    const auto require = [&](Value *condition, BasicBlock *next) {
      builder.CreateCondBr(condition, next, slow,
                           MDBuilder(module.getContext()).createLikelyBranchWeights());
    };
    const auto offsetFrom = [&](Value *base) {
      return builder.CreateSub(builder.CreatePtrToInt(pointer, word), base);
    };
    Value *quick = pointer;
    auto *variable = dyn_cast<GlobalVariable>(getUnderlyingObject(pointer));
    if (variable && (name == "gw_emu_read" || !variable->isConstant())) {
      const std::uint64_t size = module.getDataLayout().getTypeAllocSize(variable->getValueType());
      Value *isInside =
          builder.CreateICmpULT(offsetFrom(builder.CreatePtrToInt(variable, word)),
                                builder.getInt64(size < bytes ? 0 : size - bytes + 1));
      require(builder.CreateAnd(builder.CreateIsNotNull(limit), isInside), after);
    } else {
      Value *offset = offsetFrom(mapField(offsetof(gw_emu_map, base), word));
      test = newBlock();
      require(builder.CreateICmpULT(offset, limit), test);
      builder.SetInsertPoint(test);
      Value *isWhole = builder.CreateIsNotNull(builder.CreateLoad(
          builder.getInt8Ty(),
          builder.CreatePtrAdd(mapField(offsetof(gw_emu_map, whole), builder.getPtrTy()),
                               builder.CreateLShr(offset, Log2_32(GW_EMU_GRANULE)))));
      quick = builder.CreatePtrAdd(pointer, limit);
      require(isWhole, after);
    }
    builder.SetInsertPoint(slow);
    CallInst *call = callExternal(builder, name, builder.getPtrTy(), arguments);
    builder.CreateBr(after);
    builder.SetInsertPoint(access);
    PHINode *checked = builder.CreatePHI(builder.getPtrTy(), 2);
    checked->addIncoming(quick, test);
    checked->addIncoming(call, slow);
    return checked;
  }

  void hookArguments(CallInst &call) {
    if (auto *block = dyn_cast<MemIntrinsic>(&call)) {
      // The store comes last, so that the next hook finds it made.
      if (isa<MemTransferInst>(block))
        hook(call.getArgOperandUse(1), block->getLength(), false);
      hook(call.getArgOperandUse(0), block->getLength(), true);
      return;
    }
    const bool storesResult = isMaths(call.getCalledOperand()->getName());
    for (Use &argument : call.args()) {
      if (Type *copied = call.getParamByValType(argument.getOperandNo()))
        hook(argument, sizeOf(copied), false);
      else if (storesResult && argument->getType()->isPointerTy())
        hook(argument, sizeOf(builder.getInt32Ty()), true);
    }
  }

  const DeviceProgram &program;
  Module &module;
  IRBuilder<> builder;
  std::map<std::tuple<std::string, unsigned, std::string>, Constant *> sites;
  /// Found before any hook, since those hide where addresses come from.
  DenseMap<const Use *, std::string> names;
  DenseMap<std::pair<Function *, std::size_t>, Value *> mapFields;
};

/// Blocks run one at a time, so shared memory is an ordinary variable.
GlobalVariable *asOrdinary(GlobalVariable &shared) {
  auto *variable = new GlobalVariable(*shared.getParent(), shared.getValueType(), false,
                                      GlobalValue::InternalLinkage,
                                      Constant::getNullValue(shared.getValueType()));
  variable->takeName(&shared);
  variable->setAlignment(std::max(shared.getAlign().valueOrOne(), Align(16)));
  shared.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(variable, shared.getType()));
  shared.eraseFromParent();
  return variable;
}

/// Calls the kernel with the values in a parameter buffer.
Function *createEntry(const DeviceKernel &kernel) {
  Function &body = *kernel.function;
  IRBuilder<> builder(body.getContext());
  Function *entry =
      Function::Create(FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                       GlobalValue::InternalLinkage, kernel.name + ".entry", body.getParent());
  builder.SetInsertPoint(BasicBlock::Create(body.getContext(), "", entry));
  SmallVector<Value *> arguments;
  for (const auto [argument, offset] : zip(body.args(), kernel.parameterOffsets)) {
    Value *address = builder.CreateConstGEP1_64(builder.getInt8Ty(), entry->getArg(0), offset);
    arguments.push_back(argument.hasByValAttr() ? address
                                                : builder.CreateLoad(argument.getType(), address));
  }
  builder.CreateCall(&body, arguments)
      ->setAttributes(body.getAttributes().removeFnAttributes(body.getContext()));
  builder.CreateRetVoid();
  return entry;
}

} // namespace

EmulatedCode compileForEmulator(DeviceProgram &program, TargetMachine &host,
                                const DeviceLinkOptions &options) {
  Module &module = *program.module;
  EmulatedCode code;
  SmallVector<GlobalValue *> kept;
  for (GlobalVariable &variable : make_early_inc_range(module.globals()))
    if (variable.getAddressSpace() == GW_SHARED_ADDRESS_SPACE)
      kept.push_back(asOrdinary(variable));
  const SmallPtrSet<GlobalValue *, 16> shared(from_range, kept);
  for (const DeviceKernel &kernel : program.kernels) {
    EmulatedCode::Kernel &emulated = code.kernels.emplace_back();
    for (const auto &[global, cause] : reachedFrom(kernel.function))
      if (shared.contains(global))
        emulated.shared.push_back(cast<GlobalVariable>(global));
  }

  Rewriter rewriter(program);
  rewriter.lowerOperations();
  // The optimiser must not bring in calls, such as calloc or strlen, that would miss the hook.
  for (Function &function : module)
    if (!function.isDeclaration())
      function.addFnAttr("no-builtins");
  appendToCompilerUsed(module, kept);
  constexpr StringLiteral optimised = "default<O2>";
  StringRef pipeline = optimised;
  // For searches that link thousands of small kernels. It still removes the loads that repeat.
  if (sys::Process::GetEnv("GANGWAY_QUICK_EMU_LINK") == "1") {
    pipeline = "function(sroa,early-cse<memssa>,simplifycfg,loop-mssa(loop-rotate,licm),gvn,adce)";
    host.setOptLevel(CodeGenOptLevel::None);
  }
  // The optimiser may add loads, which a check would take for the program's.
  if (program.isDebugged || options.gpu.check)
    pipeline = "function(instsimplify,simplifycfg)";
  runPipeline(module, pipeline, &host);
  // A card's code is always fully optimised, so other code says nothing of its frames.
  if (pipeline == optimised)
    rewriter.countFrames();
  rewriter.lowerLibrary();
  for (Function &function : module) {
    rewriter.hookAccesses(function);
    if (function.isDeclaration())
      continue;
    function.setUWTableKind(UWTableKind::Default);
    function.removeFnAttr(Attribute::Memory);
    // A large frame must not step over its fiber's guard page.
    function.addFnAttr("probe-stack", "inline-asm");
    // The back end then keeps instructions in the order of their lines.
    if (program.isDebugged) {
      function.removeFnAttr(Attribute::AlwaysInline);
      function.addFnAttr(Attribute::NoInline);
      function.addFnAttr(Attribute::OptimizeNone);
    }
  }
  rewriter.inlineQueries();
  if (!program.isDebugged)
    StripDebugInfo(module);

  for (const auto [kernel, emulated] : zip(program.kernels, code.kernels)) {
    emulated.entry = createEntry(kernel);
    kernel.function->setLinkage(GlobalValue::InternalLinkage);
    kernel.flags |= options.gpu.check ? GW_KERNEL_CHECKED : 0;
  }
  code.slots = module.getNamedGlobal(GW_SLOTS_SYMBOL);
  if (code.slots)
    code.slots->setLinkage(GlobalValue::InternalLinkage);
  for (GlobalVariable &variable : module.globals())
    if (variable.isConstant() && !rewriter.isSite(variable))
      code.constants.push_back(&variable);
  return code;
}

} // namespace gangway
