#include "nest/LastValues.h"

#include "nest/Operations.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace gangway {
namespace {

size_t usesIn(const Value *value, const CountedLoop &loop) {
  return count_if(value->users(), [&](const User *user) { return loop.defines(user); });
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
