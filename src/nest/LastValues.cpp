#include "nest/LastValues.h"

#include "nest/Operations.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace gangway {
namespace {

size_t usesIn(const Value *value, const CountedLoop &loop) {
  return count_if(value->users(), [&](const User *user) { return loop.defines(user); });
}

/// Whether `phi` only starts a computation in `loop`. A flag such as `first` may instead tell each
/// gang to set up data of its own.
bool decidesNothing(const PHINode &phi, const Loop &loop) {
  SetVector<const Instruction *> derived;
  derived.insert(&phi);
  for (size_t next = 0; next < derived.size(); ++next)
    for (const User *user : derived[next]->users())
      if (loop.contains(cast<Instruction>(user)))
        derived.insert(cast<Instruction>(user));
  return none_of(derived, [](const Instruction *each) {
    if (isa<StoreInst>(each))
      return isa<AllocaInst>(getUnderlyingObject(each->getOperand(1)));
    return each->getType()->isIntegerTy(1) || each->getType()->isPointerTy() ||
           each->isTerminator() || each->mayHaveSideEffects();
  });
}

} // namespace

bool isLastValueOf(const Instruction &choice, const CountedLoop &loop) {
  using namespace PatternMatch;
  const auto testsLoop = m_ICmp(m_Add(m_Specific(loop.counter), m_One()), m_Value());
  Value *rest = hasTag(&choice, tags::lastValue) ? choice.getOperand(0) : nullptr;
  for (Value *test = nullptr; rest && match(rest, m_And(m_Value(test), m_Value(rest)));)
    if (match(test, testsLoop))
      return true;
  return false;
}

void selectFirstValues(Loop &loop) {
  PHINode *counter = counterOf(*loop.getHeader());
  if (!counter)
    return;
  for (PHINode &phi : make_early_inc_range(loop.getHeader()->phis())) {
    Value *first = phi.getIncomingValueForBlock(loop.getLoopPreheader());
    Value *reset = phi.getIncomingValueForBlock(loop.getLoopLatch());
    // An inner loop resets it only if that runs.
    auto *choice = dyn_cast<SelectInst>(reset);
    bool hoisted = false;
    const bool isReset = choice ? choice->getFalseValue() == &phi &&
                                      isa<Constant>(choice->getTrueValue()) &&
                                      loop.makeLoopInvariant(choice->getCondition(), hoisted)
                                : isa<Constant>(reset);
    const auto isRead = [&](const User *user) {
      return loop.contains(cast<Instruction>(user)) && user != choice;
    };
    if (!isReset || none_of(phi.users(), isRead) || !decidesNothing(phi, loop))
      continue;
    IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
    if (choice)
      reset = choice->getTrueValue();
    const auto after = [&](Value *iterations) {
      Value *runs = builder.CreateICmpSGT(iterations, builder.getInt64(0));
      return builder.CreateSelect(choice ? builder.CreateAnd(runs, choice->getCondition()) : runs,
                                  reset, first);
    };
    Value *last = after(testOf(*counter).getOperand(1));
    builder.SetInsertPoint(
        loop.getHeader()->getTerminator()->getSuccessor(0)->getFirstInsertionPt());
    phi.replaceUsesWithIf(after(counter), [&](const Use &use) {
      return loop.contains(cast<Instruction>(use.getUser()));
    });
    phi.replaceAllUsesWith(last);
    phi.eraseFromParent();
  }
}

void selectLastValues(const Nest &nest, const CountedLoop &loop) {
  for (PHINode *phi : loop.carried()) {
    std::vector<const CountedLoop *> chain{&loop};
    while (usesIn(phi, *chain.back()) == 1) {
      auto *innerPhi = dyn_cast<PHINode>(chain.back()->next(phi));
      const CountedLoop *inner = innerPhi ? nest.loopAt(innerPhi->getParent()) : nullptr;
      if (!inner || inner->parent != chain.back() || inner->before(innerPhi) != phi ||
          loop.defines(inner->trips) ||
          usesIn(innerPhi, *chain.back()) != usesIn(innerPhi, *inner) + 1)
        break;
      chain.push_back(inner);
      phi = innerPhi;
    }
    const CountedLoop &innermost = *chain.back();
    if (usesIn(phi, innermost) != 0 || !loop.defines(innermost.next(phi)))
      continue;

    BasicBlock *latch = innermost.cycle->getLoopLatch();
    IRBuilder<> builder(latch->getTerminator());
    Value *isLast = builder.getTrue();
    for (const CountedLoop *each : chain) {
      Value *test =
          builder.CreateICmpEQ(builder.CreateAdd(each->counter, builder.getInt64(1)), each->trips);
      addTag(*cast<Instruction>(test), tags::lastIteration);
      isLast = builder.CreateAnd(test, isLast);
    }
    auto *choice = builder.Insert(SelectInst::Create(isLast, innermost.next(phi), phi));
    addTag(*choice, tags::lastValue);
    phi->setIncomingValueForBlock(latch, choice);
  }
}

} // namespace gangway
