#include "target/Stack.h"

#include "abi/gangway_image.h"
#include "markers/Annotations.h"
#include "target/Reach.h"
#include "target/Records.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gangway {
namespace {

/// Of the device's stack and of its heap.
constexpr std::uint64_t alignment = 16;
/// NVPTX's, which the runtime stores to between kernels.
constexpr unsigned constantSpace = 4;

bool maySpill(const Instruction &instruction) {
  constexpr std::uint64_t smallBytes = 256;
  const auto *array = dyn_cast<AllocaInst>(&instruction);
  if (!array || array->isStaticAlloca())
    return false;
  const std::optional<TypeSize> bytes = array->getAllocationSize(array->getDataLayout());
  return !bytes || *bytes > smallBytes;
}

/// Frees a list of blocks, each of which starts with a pointer to the next, up to a given one.
Function *defineRelease(Module &module) {
  IRBuilder<> builder(module.getContext());
  Type *pointer = builder.getPtrTy();
  Function *release =
      Function::Create(FunctionType::get(builder.getVoidTy(), {pointer, pointer}, false),
                       GlobalValue::InternalLinkage, "release_arrays", module);
  const auto block = [&] { return BasicBlock::Create(module.getContext(), "", release); };
  BasicBlock *entry = block(), *test = block(), *body = block(), *end = block();
  builder.SetInsertPoint(entry);
  builder.CreateBr(test);
  builder.SetInsertPoint(test);
  PHINode *first = builder.CreatePHI(pointer, 2);
  first->addIncoming(release->getArg(0), entry);
  builder.CreateCondBr(builder.CreateICmpEQ(first, release->getArg(1)), end, body);
  builder.SetInsertPoint(body);
  first->addIncoming(builder.CreateLoad(pointer, first), body);
  callExternal(builder, "free", builder.getVoidTy(), {first});
  builder.CreateBr(test);
  builder.SetInsertPoint(end);
  builder.CreateRetVoid();
  return release;
}

/// Rewrites one function, which keeps the room that it has left and the list of its blocks.
class Spiller {
public:
  /// It may take one of `shares` of the room, or none if that is 0.
  Spiller(Function &function, GlobalVariable &wholeRoom, unsigned shares, Function &release)
      : function(function), release(release), builder(&*function.getEntryBlock().begin()),
        room(builder.CreateAlloca(builder.getInt64Ty())),
        blocks(builder.CreateAlloca(builder.getPtrTy())) {
    Value *share = builder.getInt64(0);
    if (shares > 0)
      share = builder.CreateSDiv(builder.CreateLoad(builder.getInt64Ty(), &wholeRoom),
                                 builder.getInt64(shares));
    builder.CreateStore(share, room);
    builder.CreateStore(Constant::getNullValue(builder.getPtrTy()), blocks);
  }

  void run() {
    SmallVector<AllocaInst *> arrays;
    // The entry block is about to be split, and a fixed variable must stay in it.
    for (Instruction &instruction : make_early_inc_range(function.getEntryBlock()))
      if (auto *variable = dyn_cast<AllocaInst>(&instruction);
          variable && variable != room && variable->isStaticAlloca())
        variable->moveBefore(room->getIterator());
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      auto *call = dyn_cast<IntrinsicInst>(&instruction);
      if (maySpill(instruction))
        arrays.push_back(cast<AllocaInst>(&instruction));
      else if (isa<ReturnInst>(instruction))
        releaseBefore(instruction, Constant::getNullValue(builder.getPtrTy()));
      else if (call && call->getIntrinsicID() == Intrinsic::stacksave)
        endScopes(*call);
    }
    for (AllocaInst *array : arrays)
      spill(*array);
  }

private:
  Value *load(AllocaInst *variable) {
    return builder.CreateLoad(variable->getAllocatedType(), variable);
  }

  void releaseBefore(Instruction &end, Value *kept) {
    builder.SetInsertPoint(&end);
    builder.CreateCall(&release, {load(blocks), kept});
    builder.CreateStore(kept, blocks);
  }

  void endScopes(IntrinsicInst &save) {
    builder.SetInsertPoint(&save);
    Value *roomBefore = load(room);
    Value *blocksBefore = load(blocks);
    for (User *user : save.users()) {
      if (auto *restore = dyn_cast<IntrinsicInst>(user);
          restore && restore->getIntrinsicID() == Intrinsic::stackrestore) {
        releaseBefore(*restore, blocksBefore);
        builder.CreateStore(roomBefore, room);
      }
    }
  }

  /// The address of `bytes` in a new block, after its link.
  Value *allocate(Value *bytes, Align align, const AllocaInst &array) {
    const Location where = locationOf(array);
    CallInst *block = callExternal(builder, "malloc", builder.getPtrTy(),
                                   {builder.CreateAdd(bytes, builder.getInt64(align.value()))});
    markAllocation(*block, array.getName().split('.').first);
    Instruction *rest = &*builder.GetInsertPoint();
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNull(block), rest, true));
    Module &module = *function.getParent();
    callExternal(builder, "__assert_fail", builder.getVoidTy(),
                 {textConstant(module, "the device's heap has room for this array in every thread; "
                                       "raise GANGWAY_ACC_CUDA_HEAPSIZE"),
                  textConstant(module, where.file), builder.getInt32(where.line),
                  textConstant(module, function.getName())});
    builder.SetInsertPoint(rest);
    builder.CreateStore(load(blocks), block);
    builder.CreateStore(block, blocks);
    return builder.CreateIntrinsic(Intrinsic::ptrmask, {builder.getPtrTy(), builder.getInt64Ty()},
                                   {builder.CreatePtrAdd(block, builder.getInt64(align.value())),
                                    builder.getInt64(-align.value())});
  }

  void spill(AllocaInst &array) {
    for (User *user : make_early_inc_range(array.users()))
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
        marker->eraseFromParent();
    builder.SetInsertPoint(&array);
    const Align align = std::max(array.getAlign(), Align(alignment));
    Value *bytes = builder.CreateMul(
        builder.CreateZExtOrTrunc(array.getArraySize(), builder.getInt64Ty()),
        builder.getInt64(array.getDataLayout().getTypeAllocSize(array.getAllocatedType())));
    Value *left =
        builder.CreateSub(load(room), builder.CreateAdd(bytes, builder.getInt64(align.value())));
    Instruction *whenFits = nullptr;
    Instruction *otherwise = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateIsNotNeg(left), &array, &whenFits, &otherwise);
    builder.SetInsertPoint(otherwise);
    Value *onHeap = allocate(bytes, align, array);
    builder.SetInsertPoint(&array);
    PHINode *address = builder.CreatePHI(array.getType(), 2);
    array.replaceAllUsesWith(address);
    array.moveBefore(whenFits->getIterator());
    builder.SetInsertPoint(whenFits);
    builder.CreateStore(left, room);
    address->addIncoming(&array, whenFits->getParent());
    address->addIncoming(onHeap, otherwise->getParent());
  }

  Function &function;
  Function &release;
  IRBuilder<> builder;
  AllocaInst *room;
  AllocaInst *blocks;
};

} // namespace

SetVector<Function *> recursiveFunctions(Module &module) {
  SetVector<Function *> found;
  CallGraph graph(module);
  for (auto cycle = scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
    for (const CallGraphNode *node : *cycle)
      if (cycle.hasCycle() && node->getFunction())
        found.insert(node->getFunction());
  return found;
}

void spillAutomaticArrays(DeviceProgram &program) {
  Module &module = *program.module;
  // The functions that a kernel reaches share its room. Recursion takes a share too, and a
  // recursive function has none, since it could take it any number of times.
  MapVector<Function *, unsigned> shares;
  for (Function &function : module)
    if (any_of(instructions(function), maySpill))
      shares[&function] = 1;
  if (shares.empty())
    return;
  const SetVector<Function *> recursive = recursiveFunctions(module);
  for (DeviceKernel &kernel : program.kernels) {
    const Reached reached = reachedFrom(kernel.function);
    const auto isReached = [&](Function *function) { return reached.contains(function); };
    const unsigned count = count_if(make_first_range(shares), isReached);
    kernel.flags |= count > 0 ? GW_KERNEL_SPILLS : 0;
    for (auto &[function, most] : shares)
      if (isReached(function))
        most = std::max(most, count + any_of(recursive, isReached));
  }
  Type *word = Type::getInt64Ty(module.getContext());
  auto *room = new GlobalVariable(module, word, false, GlobalValue::ExternalLinkage,
                                  Constant::getNullValue(word), GW_STACK_ROOM_SYMBOL, nullptr,
                                  GlobalValue::NotThreadLocal, constantSpace,
                                  /*isExternallyInitialized=*/true);
  Function *release = defineRelease(module);
  for (const auto &[function, count] : shares)
    Spiller(*function, *room, recursive.contains(function) ? 0 : count, *release).run();
}

} // namespace gangway
