#include "rewrite/Fusion.h"

#include "nest/Operations.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gangway {

std::vector<BasicBlock *> insertIteration(Draft &draft, const LoopChain &loops,
                                          ArrayRef<Value *> counters, Instruction *last,
                                          Instruction *place, ValueToValueMapTy &values) {
  const CountedLoop &outer = *loops.front();
  BasicBlock *before = place->getParent();
  BasicBlock *after = before->splitBasicBlock(place);
  values[draft.partsOf(outer).preheader] = before;
  draft.repeat(outer, values);
  std::vector<BasicBlock *> blocks;
  for (BasicBlock *block : outer.cycle->blocks())
    blocks.push_back(cast<BasicBlock>(values[draft[block]]));
  before->getTerminator()->setSuccessor(0, blocks.front());
  for (const auto [loop, counter] : zip_equal(loops, counters)) {
    const LoopParts parts(*cast<PHINode>(values[draft[loop->counter]]));
    if (CallInst *tag = loopTagIn(*parts.body))
      tag->eraseFromParent();
    parts.counter->replaceAllUsesWith(counter);
    parts.counter->eraseFromParent();
    ReplaceInstWithInst(parts.header->getTerminator(), BranchInst::Create(parts.body));
  }
  auto *end = cast<Instruction>(values[draft[last]]);
  BasicBlock *ending = end->getParent();
  ending->splitBasicBlock(end);
  ending->getTerminator()->setSuccessor(0, after);
  return blocks;
}

bool canBeAsStored(const Type *type) {
  return type->isIntegerTy() || type->isFloatTy() || type->isDoubleTy();
}

Value *asStored(IRBuilderBase &builder, Value *value) {
  return value->getType()->isIntegerTy() || isa<Constant, LoadInst>(value)
             ? value
             : builder.CreateArithmeticFence(value, value->getType());
}

bool roundsByShape(const Draft &draft, const CountedLoop &loop) {
  const CountedLoop *kernel = &loop;
  for (const CountedLoop *outer = loop.parent; outer; outer = outer->parent)
    if (draft.verdictOf(*outer).parallel)
      kernel = outer;
  const auto rounds = [](const Carried &each) {
    return !each.phi->getType()->isIntOrPtrTy() &&
           (each.fold == Fold::Add || each.fold == Fold::Multiply);
  };
  return any_of(draft.nest.loops, [&](const CountedLoop &each) {
    const Verdict &verdict = draft.verdictOf(each);
    return kernel->encloses(&each) &&
           (!each.arrayReductions.empty() || (verdict.parallel && any_of(verdict.carried, rounds)));
  });
}

} // namespace gangway
