#include "nest/Operations.h"
#include "rewrite/Rewrites.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace gangway {
namespace {

bool isPlain(const Draft &draft, const Access &access) {
  return access.isPlain() && access.offset && draft.nest.alwaysRuns(access.at->getParent());
}

/// Whether `load` comes first in its iteration, and reads what `store` wrote in the one before.
bool follows(Draft &draft, const Access &load, const Access &store, const CountedLoop &loop) {
  const Polynomial next = draft.facts.polynomials.of(loop.counter) + Polynomial(1);
  const BasicBlock *block = load.at->getParent();
  return isPlain(draft, store) && load.object == store.object &&
         getLoadStoreType(load.at) == getLoadStoreType(store.at) &&
         load.offset.value_or(Polynomial()).with(loop.counter, next) == store.offset &&
         (block == store.at->getParent() ? load.at->comesBefore(store.at)
                                         : draft.nest.dominates(block, store.at->getParent()));
}

/// Whether `store` writes the integer that `load` has read plus something, as when counts become
/// offsets. In a register that is a prefix sum, which gangs can share.
bool addsInteger(const Access &store, const Access &load) {
  const auto *sum = dyn_cast<BinaryOperator>(store.at->getOperand(0));
  return sum && sum->getOpcode() == Instruction::Add && is_contained(sum->operands(), load.at);
}

void forward(Draft &draft, const Access &load, const Access &store, const CountedLoop &loop) {
  const LoopParts parts = draft.partsOf(loop);
  Instruction *replaced = draft[load.at];
  Instruction *entering = parts.preheader->getTerminator();
  IRBuilder<> builder(entering);
  Value *runs = builder.CreateICmpSGT(draft[loop.trips], builder.getInt64(0));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(runs, entering->getIterator(), false));
  Value *address = builder.CreatePtrAdd(
      draft[load.object->root],
      draft.emit(builder, load.offset.value_or(Polynomial()).without(loop.counter)));
  Instruction *first = builder.Insert(replaced->clone());
  first->setOperand(0, address);

  builder.SetInsertPoint(entering->getParent()->begin());
  PHINode *start = builder.CreatePHI(first->getType(), 2);
  start->addIncoming(first, first->getParent());
  start->addIncoming(Constant::getNullValue(first->getType()), parts.preheader);
  builder.SetInsertPoint(parts.header->begin());
  PHINode *previous = builder.CreatePHI(first->getType(), 2, load.object->name + ".previous");
  addTag(*previous, tags::forwarded);
  previous->addIncoming(start, start->getParent());
  previous->addIncoming(draft[store.at]->getOperand(0), parts.increment->getParent());
  replaced->replaceAllUsesWith(previous);
}

} // namespace

bool forwardStores(Draft &draft, const CountedLoop &loop) {
  const bool isInThread = loop.parent && draft.verdictOf(*loop.parent).parallel;
  const Verdict &verdict = draft.verdictOf(loop);
  if (!loop.children.empty() || verdict.parallel || draft.facts.isTrusted(loop) ||
      (!isInThread && (loop.parent || verdict.reason.empty())))
    return false;
  const std::vector<const Access *> accesses = draft.facts.memory.in(loop);
  const auto isFixed = [&](Value *value) { return value == loop.counter || !loop.defines(value); };
  bool changed = false;
  for (const Access *load : accesses) {
    // A reduction's copy gets its first values only as the loop starts.
    if (load->writes || load->object->perThread || !load->object->written ||
        !isPlain(draft, *load) || !isFixed(load->object->root) ||
        !load->offset.value_or(Polynomial()).allAtoms(isFixed))
      continue;
    const auto store = find_if(accesses, [&](const Access *each) {
      return each->writes && follows(draft, *load, *each, loop);
    });
    Tests tests;
    DependenceTest test(draft.facts, {loop}, Assume::Disjoint, tests);
    if (store == accesses.end() || (!isInThread && !addsInteger(**store, *load)) ||
        !all_of(accesses, [&](const Access *other) {
          return other == *store || test.areApart(*load, *other);
        }))
      continue;
    forward(draft, *load, **store, loop);
    draft.relyOn(tests);
    changed = true;
  }
  return changed;
}

bool forwardWithinIteration(Draft &draft, const Access &load) {
  if (!isa<LoadInst>(load.at) || !load.isPlain() || !load.offset || !load.loop)
    return false;
  Tests tests;
  DependenceTest test(draft.facts, {*load.loop}, Assume::Disjoint, tests);
  std::vector<Instruction *> sources;
  for (const Access *each : draft.facts.memory.in(*load.loop))
    if (each->object == load.object && each->offset == load.offset && each->isPlain() &&
        getLoadStoreType(each->at) == load.at->getType())
      sources.push_back(each->at);
    else if (!test.areApart(load, *each))
      return false;
  erase(sources, load.at);
  if (none_of(sources, [&](const Instruction *each) {
        return each->getParent() == load.at->getParent()
                   ? each->comesBefore(load.at)
                   : draft.nest.dominates(each->getParent(), load.at->getParent());
      }))
    return false;
  Instruction *reader = draft[load.at];
  Function &function = *reader->getFunction();
  IRBuilder<> builder(&function.getEntryBlock().front());
  AllocaInst *own = builder.CreateAlloca(reader->getType());
  for (Instruction *source : sources) {
    Instruction *copy = draft[source];
    builder.SetInsertPoint(copy->getNextNode());
    builder.CreateStore(isa<StoreInst>(copy) ? copy->getOperand(0) : copy, own);
  }
  reader->setOperand(0, own);
  DominatorTree dominators(function);
  PromoteMemToReg(own, dominators);
  draft.relyOn(tests);
  return true;
}

} // namespace gangway
