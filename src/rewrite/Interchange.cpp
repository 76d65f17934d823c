#include "analysis/Strides.h"
#include "nest/Operations.h"
#include "rewrite/Rewrites.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

/// What `outer` computes before `inner`, if that is all that it does and can be done again and
/// again.
std::optional<std::vector<Instruction *>> prologueOf(const Facts &facts, const CountedLoop &outer,
                                                     const CountedLoop &inner) {
  std::vector<Instruction *> prologue;
  bool passed = false;
  for (const Item &item : outer.body) {
    passed |= item.loop == &inner;
    if (item.loop == &inner)
      continue;
    if (item.blocks.size() > 1)
      return std::nullopt;
    for (Instruction *each : item.instructions()) {
      if (each->isTerminator() || each == outer.next(outer.counter) ||
          isOperation(each, Operation::LoopTag))
        continue;
      if (passed || each->mayHaveSideEffects() || isa<AllocaInst>(each) ||
          !facts.memory.isUnchanged(*each, &outer, Assume::Disjoint))
        return std::nullopt;
      prologue.push_back(each);
    }
  }
  return prologue;
}

/// Whether each value that either loop carries passes through both, and in any order.
bool carryTogether(const Draft &draft, const CountedLoop &outer, const CountedLoop &inner) {
  const std::vector<Carried> &inside = draft.verdictOf(inner).carried;
  return outer.carried().size() == inside.size() &&
         all_of(draft.verdictOf(outer).carried, [&](const Carried &first) {
           return first.exact && any_of(inside, [&](const Carried &second) {
                    return second.exact && inner.before(second.phi) == first.phi &&
                           outer.next(first.phi) == second.phi;
                  });
         });
}

/// Counters run from 0, so the loops need only trade their counts and the uses of their counters.
void exchange(const LoopParts &outer, const LoopParts &inner, ArrayRef<Instruction *> prologue) {
  const BasicBlock::iterator start = inner.body->getFirstInsertionPt();
  for (Instruction *each : prologue)
    each->moveBefore(start);
  std::vector<std::pair<Use *, Value *>> changes;
  for (const auto &[from, to] : {std::pair(&outer, &inner), std::pair(&inner, &outer)}) {
    for (Use &use : from->counter->uses())
      if (use.getUser() != from->test && use.getUser() != from->increment)
        changes.emplace_back(&use, to->counter);
    changes.emplace_back(&from->test->getOperandUse(1), to->test->getOperand(1));
  }
  for (const auto &[use, value] : changes)
    use->set(value);
  for (const auto &[tag, body] : {std::pair(loopTagIn(*outer.body), inner.body),
                                  std::pair(loopTagIn(*inner.body), outer.body)})
    if (tag)
      tag->moveBefore(body->getFirstInsertionPt());
  const DebugLoc place = outer.header->getTerminator()->getDebugLoc();
  outer.header->getTerminator()->setDebugLoc(inner.header->getTerminator()->getDebugLoc());
  inner.header->getTerminator()->setDebugLoc(place);
}

} // namespace

bool interchange(Draft &draft, const CountedLoop &loop) {
  Facts &facts = draft.facts;
  if (loop.children.size() != 1 || draft.verdictOf(loop).parallel || draft.facts.isTrusted(loop))
    return false;
  const CountedLoop &inner = *loop.children.front();
  if (!inner.unconditional || !draft.verdictOf(inner).parallel || isShort(facts, inner) ||
      loop.defines(inner.trips) || (inner.chunk && loop.defines(inner.chunk)) ||
      !inner.arrayReductions.empty() || !carryTogether(draft, loop, inner))
    return false;
  std::optional<std::vector<Instruction *>> prologue = prologueOf(facts, loop, inner);
  const bool ownsMemory =
      any_of(facts.memory.objects, [&](const Object &object) { return object.scope == &loop; });
  Tests tests;
  if (!prologue || ownsMemory ||
      findDependence(facts, sharedAccesses(facts, inner),
                     {loop, Iterations::Order::Different, inner}, Assume::Disjoint, tests))
    return false;
  for (Instruction *&each : *prologue)
    each = draft[each];
  exchange(draft.partsOf(loop), draft.partsOf(inner), *prologue);
  draft.relyOn(tests);
  draft.remark(
      inner, formatv("Loop interchanged with the sequential loop at line {0}", loop.location.line));
  return true;
}

} // namespace gangway
