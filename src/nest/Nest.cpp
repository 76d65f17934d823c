#include "nest/Nest.h"

#include "nest/LastValues.h"
#include "nest/Operations.h"
#include "nest/Raise.h"
#include "nest/Simplify.h"
#include "nest/Traps.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gangway {
namespace {

bool isSubscriptArithmetic(const Instruction &instruction) {
  return instruction.getType()->isIntOrPtrTy() && !isa<PHINode, AllocaInst>(instruction) &&
         !instruction.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&instruction) &&
         !mayTrap(instruction);
}

/// Moves integer and address arithmetic out of each loop in which it does not vary.
void hoistArithmetic(const Loop &cycle, ArrayRef<BasicBlock *> order) {
  if (!cycle.getLoopPreheader())
    return;
  for (BasicBlock *block : order)
    if (cycle.contains(block))
      for (Instruction &instruction : make_early_inc_range(*block))
        if (isSubscriptArithmetic(instruction) && cycle.hasLoopInvariantOperands(&instruction))
          instruction.moveBefore(cycle.getLoopPreheader()->getTerminator()->getIterator());
}

/// Gives the function a first block that holds the inputs and what follows from them alone, so
/// that every kernel can compute it again.
void gatherInputs(Function &function, ArrayRef<BasicBlock *> order) {
  BasicBlock *entry =
      BasicBlock::Create(function.getContext(), "inputs", &function, &function.getEntryBlock());
  const BasicBlock::iterator end = BranchInst::Create(order.front(), entry)->getIterator();
  for (BasicBlock *block : order)
    for (Instruction &instruction : make_early_inc_range(*block)) {
      const bool movable = isOperation(&instruction, Operation::Input) ||
                           isSubscriptArithmetic(instruction) ||
                           (isa<AllocaInst>(instruction) && block == order.front());
      if (movable && all_of(instruction.operands(), [&](Value *operand) {
            return !isa<Instruction>(operand) || cast<Instruction>(operand)->getParent() == entry;
          }))
        instruction.moveBefore(end);
    }
}

/// Computes each address of a private variable in the loop that uses it. Code outside that loop may
/// run in another kernel, where the variable is somewhere else.
void sinkPrivateAddresses(const LoopInfo &cycles, ArrayRef<BasicBlock *> order) {
  for (BasicBlock *block : reverse(order))
    for (Instruction &address : reverse(*block)) {
      SmallVector<const Value *> objects;
      if (address.getType()->isPointerTy() && isSubscriptArithmetic(address))
        getUnderlyingObjects(&address, objects, nullptr, 0);
      if (none_of(objects, IsaPred<AllocaInst>))
        continue;
      SmallDenseMap<Instruction *, Instruction *> copies;
      for (Use &use : make_early_inc_range(address.uses())) {
        auto *user = cast<Instruction>(use.getUser());
        if (auto *phi = dyn_cast<PHINode>(user))
          user = phi->getIncomingBlock(use)->getTerminator();
        const Loop *cycle = cycles.getLoopFor(user->getParent());
        // A reduction's operands are needed before its loop starts.
        if (!cycle || cycle->contains(block) || isOperation(user, Operation::ArrayReduction))
          continue;
        Instruction *&copy = copies[user];
        if (!copy) {
          copy = address.clone();
          copy->insertBefore(user->getIterator());
        }
        use.set(copy);
      }
    }
}

void eraseDeadInstructions(Function &function) {
  SmallVector<WeakTrackingVH> dead;
  for (Instruction &instruction : instructions(function))
    if (isInstructionTriviallyDead(&instruction))
      dead.emplace_back(&instruction);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(dead);
}

bool isSeparateJoin(const BasicBlock &block) {
  return block.getFirstNonPHIIt()->isTerminator() && block.getSingleSuccessor();
}

/// Separates straight-line code from the branches and joins around it.
void splitAtFlow(Function &function, LoopInfo &cycles) {
  for (BasicBlock *block : to_vector(make_pointer_range(function))) {
    if (cycles.isLoopHeader(block))
      continue;
    DominatorTree *none = nullptr;
    if (block->getSinglePredecessor())
      FoldSingleEntryPHINodes(block);
    else if (!block->isEntryBlock() && !isSeparateJoin(*block))
      block = SplitBlock(block, block->getFirstNonPHIIt(), none, &cycles);
    if (block->getTerminator()->getNumSuccessors() > 1)
      SplitBlock(block, block->getTerminator()->getIterator(), none, &cycles);
  }
}

std::vector<BasicBlock *> inDominanceOrder(Function &function) {
  const ReversePostOrderTraversal<Function *> traversal(&function);
  return {traversal.begin(), traversal.end()};
}

} // namespace

bool isStackMark(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && (call->getIntrinsicID() == Intrinsic::stacksave ||
                  call->getIntrinsicID() == Intrinsic::stackrestore);
}

bool hasEffect(const Instruction &instruction) {
  return instruction.mayHaveSideEffects() && !instruction.isLifetimeStartOrEnd() &&
         !isStackMark(instruction) && !isOperation(&instruction, Operation::LoopTag) &&
         !isOperation(&instruction, Operation::ArrayReduction);
}

std::vector<Instruction *> Item::instructions() const {
  std::vector<Instruction *> all;
  for (BasicBlock *block : blocks)
    append_range(all, make_pointer_range(*block));
  return all;
}

std::vector<PHINode *> CountedLoop::carried() const {
  std::vector<PHINode *> phis;
  for (PHINode &phi : cycle->getHeader()->phis())
    if (&phi != counter)
      phis.push_back(&phi);
  return phis;
}

bool CountedLoop::defines(const Value *value) const {
  return isa<Instruction>(value) && cycle->contains(cast<Instruction>(value));
}

ArrayRef<Item> itemsBeforeChild(const CountedLoop &loop) {
  return ArrayRef(loop.body).take_until([](const Item &item) { return item.loop; });
}

ArrayRef<Item> itemsAfterChild(const CountedLoop &loop) {
  return ArrayRef(loop.body).drop_front(itemsBeforeChild(loop).size() + 1);
}

Nest::Nest(const Region &region, Function &function) : region(region), function(function) {
  simplifyLoops(function, dominators, cycles);
  const SmallVector<Loop *, 4> outerFirst = cycles.getLoopsInPreorder();
  order = inDominanceOrder(function);
  for (const Loop *cycle : reverse(outerFirst))
    hoistArithmetic(*cycle, order);
  gatherInputs(function, order);
  sinkPrivateAddresses(cycles, order);
  eraseDeadInstructions(function);
  splitAtFlow(function, cycles);
  dominators.recalculate(function);
  order = inDominanceOrder(function);

  for (const BasicBlock *block : order)
    if (cycles.isLoopHeader(block) && cycles.getLoopFor(block)->isOutermost())
      addLoops(*cycles.getLoopFor(block), nullptr);
  for (CallInst *reduction : operationsIn(function, Operation::ArrayReduction))
    if (const Loop *cycle = cycles.getLoopFor(reduction->getParent()); !cycle)
      arrayReductions.push_back(reduction);
    else if (CountedLoop *loop = counted.lookup(cycle))
      loop->arrayReductions.push_back(reduction);
    else
      uncountedReduction = reduction;
  body = sequence(nullptr);
  for (CountedLoop &loop : loops)
    loop.body = sequence(&loop);
  for (const CountedLoop &loop : loops)
    selectLastValues(*this, loop);
}

void Nest::addLoops(const Loop &cycle, CountedLoop *parent) {
  if (PHINode *counter = counterOf(*cycle.getHeader())) {
    CountedLoop &loop = loops.emplace_back();
    loop.cycle = &cycle;
    loop.counter = counter;
    loop.trips = testOf(*counter).getOperand(1);
    loop.parent = parent;
    Instruction *test = cycle.getHeader()->getTerminator();
    loop.location = locationOf(*test);
    if (const CallInst *tag = loopTagIn(*test->getSuccessor(0));
        tag && !cycles.isLoopHeader(tag->getParent())) {
      loop.directive = &region.tables.loops[numberOf(*tag)];
      loop.place = cast<ConstantInt>(tag->getArgOperand(1))->getZExtValue();
      loop.chunk = tag->arg_size() > 2 ? tag->getArgOperand(2) : nullptr;
    }
    if (parent)
      parent->children.push_back(&loop);
    counted[&cycle] = parent = &loop;
  } else if (const LoopDirective *directive = parallelDirectiveOf(region, cycle)) {
    uncounted.push_back(directive);
  }
  for (const BasicBlock *block : order)
    if (cycles.isLoopHeader(block) && cycles.getLoopFor(block)->getParentLoop() == &cycle)
      addLoops(*cycles.getLoopFor(block), parent);
}

const CountedLoop *Nest::loopOf(const BasicBlock *block) const {
  for (const Loop *cycle = cycles.getLoopFor(block); cycle; cycle = cycle->getParentLoop())
    if (const CountedLoop *loop = counted.lookup(cycle))
      return loop;
  return nullptr;
}

const CountedLoop *Nest::loopAt(const BasicBlock *block) const {
  return cycles.isLoopHeader(block) ? counted.lookup(cycles.getLoopFor(block)) : nullptr;
}

bool Nest::isCounter(const Value *value) { return hasTag(value, tags::counter); }

bool Nest::isDeclaredIndependent(const CountedLoop &loop) const {
  return declaresIndependence(region, loop.directive);
}

std::vector<Item> Nest::sequence(const CountedLoop *scope) {
  const Loop *cycle = scope ? scope->cycle : nullptr;
  BasicBlock *first = scope ? cycle->getHeader()->getTerminator()->getSuccessor(0) : order.front();
  const auto returns = find_if(
      order, [](const BasicBlock *block) { return isa<ReturnInst>(block->getTerminator()); });
  BasicBlock *last = first;
  if (scope || returns != order.end())
    last = scope ? cycle->getLoopLatch() : *returns;

  // An item starts at each block that every path passes once. A jump back to an earlier block,
  // which makes no natural loop, joins the items that it spans.
  DenseMap<const BasicBlock *, size_t> position;
  for (const auto [index, block] : enumerate(order))
    position[block] = index;
  std::vector<bool> spanned(order.size());
  for (BasicBlock *block : order)
    for (const BasicBlock *target : successors(block))
      if (position[target] <= position[block] && !dominators.dominates(target, block))
        std::fill(spanned.begin() + static_cast<std::ptrdiff_t>(position[target]) + 1,
                  spanned.begin() + static_cast<std::ptrdiff_t>(position[block]) + 1, true);
  const auto startsItem = [&](const BasicBlock *block) {
    const BasicBlock *previous = block->getSinglePredecessor();
    const CountedLoop *loop = loopAt(block);
    if (block == first)
      return true;
    if (!dominators.dominates(block, last) || spanned[position[block]])
      return false;
    if (loop)
      return loop->cycle->getParentLoop() == cycle;
    return cycles.getLoopFor(block) == cycle && previous &&
           (previous->getSingleSuccessor() || loopAt(previous));
  };

  std::vector<Item> items;
  DenseMap<const BasicBlock *, size_t> itemOf;
  for (BasicBlock *block : order) {
    if (scope && (!cycle->contains(block) || block == cycle->getHeader()))
      continue;
    if (startsItem(block)) {
      itemOf[block] = items.size();
      items.emplace_back().loop = loopAt(block);
    } else {
      const size_t index = itemOf[dominators[block]->getIDom()->getBlock()];
      itemOf[block] = index;
    }
    Item &item = items[itemOf[block]];
    item.blocks.push_back(block);
    if (const CountedLoop *loop = loopAt(block); loop && loop->parent == scope)
      item.loops.push_back(loop);
  }
  for (const Item &item : items)
    if (item.loop)
      counted[item.loop->cycle]->unconditional = true;
    else
      straight.insert(item.blocks.front());
  return items;
}

} // namespace gangway
