#include "nest/Operations.h"
#include "rewrite/Rewrites.h"

using namespace llvm;

namespace gangway {
namespace {

/// The terms of `distance` that are multiples of `step`, divided by it.
std::optional<Polynomial> quotientOf(Polynomial distance, const Polynomial &step) {
  if (step.terms().size() != 1)
    return std::nullopt;
  const auto &[atoms, unit] = *step.terms().begin();
  for (const Polynomial::Atom &atom : atoms)
    distance = distance.dividedBy(atom);
  Polynomial quotient;
  for (const auto &[monomial, factor] : distance.terms()) {
    Polynomial term(factor != INT64_MIN && factor % unit == 0 ? factor / unit : 0);
    for (const Polynomial::Atom &atom : monomial)
      term = term * Polynomial(atom);
    quotient = quotient + term;
  }
  return quotient;
}

/// The one iteration that stores what all the others read, if nothing else keeps `loop` in order.
std::optional<Polynomial> pivotOf(Facts &facts, const CountedLoop &loop) {
  std::vector<const Access *> others = inDoubt(facts, loop, sharedAccesses(facts, loop));
  const auto stepOf = [&](const Access *access) {
    return access->offset.value_or(Polynomial()).coefficient(loop.counter);
  };
  const auto isPivotRead = [&](const Access *each) {
    return !each->writes && each->offset && stepOf(each).isZero();
  };
  const auto read = find_if(others, isPivotRead);
  const auto write = find_if(others, [&](const Access *each) {
    return read != others.end() && each->writes && each->object == (*read)->object;
  });
  if (write == others.end())
    return std::nullopt;
  Polynomial distance =
      (*read)->offset.value_or(Polynomial()) - (*write)->offset.value_or(Polynomial());
  for (const CountedLoop &each : facts.nest.loops)
    if (loop.encloses(&each))
      distance = distance.without(each.counter);
  const std::optional<Polynomial> pivot = quotientOf(distance, stepOf(*write));
  erase_if(others, isPivotRead);
  Tests unused;
  return pivot && pivot->allAtoms([&](Value *atom) { return !loop.defines(atom); }) &&
                 !findDependence(facts, others, {loop, Iterations::Order::Different},
                                 Assume::Disjoint, unused)
             ? pivot
             : std::nullopt;
}

/// Puts a copy of `loop` before it, and returns the copy's counter.
PHINode *copyBefore(Draft &draft, const CountedLoop &loop) {
  const LoopParts parts = draft.partsOf(loop);
  Function *function = parts.header->getParent();
  BasicBlock *between = BasicBlock::Create(function->getContext(), "", function);
  ValueToValueMapTy copies;
  copies[parts.exit] = between;
  draft.repeat(loop, copies);
  BranchInst::Create(parts.header, between);
  parts.preheader->getTerminator()->replaceSuccessorWith(parts.header,
                                                         cast<BasicBlock>(copies[parts.header]));
  parts.header->replacePhiUsesWith(parts.preheader, between);
  return cast<PHINode>(copies[parts.counter]);
}

} // namespace

void narrow(PHINode &counter, Value *first, Value *count) {
  const LoopParts parts(counter);
  parts.test->setOperand(1, count);
  addTag(counter, tags::splitCounter);
  IRBuilder<> builder(&*parts.body->getFirstInsertionPt());
  Value *shifted = builder.CreateNSWAdd(&counter, first);
  counter.replaceUsesWithIf(shifted, [&](const Use &use) {
    return !is_contained<const Value *>({parts.test, parts.increment, shifted}, use.getUser());
  });
}

bool splitAtPivot(Draft &draft, const CountedLoop &loop) {
  Facts &facts = draft.facts;
  const bool ownsMemory = any_of(facts.memory.objects, [&](const Object &object) {
    return loop.encloses(object.scope) || object.perThread;
  });
  if (!draft.nest.isDeclaredIndependent(loop) || facts.isTrusted(loop) ||
      draft.verdictOf(loop).parallel || !loop.carried().empty() || ownsMemory ||
      hasTag(loop.counter, tags::splitCounter))
    return false;
  const std::optional<Polynomial> found = pivotOf(facts, loop);
  if (!found)
    return false;
  IRBuilder<> builder(draft.partsOf(loop).preheader->getTerminator());
  const auto least = [&](Value *first, Value *second) {
    return builder.CreateBinaryIntrinsic(Intrinsic::smin, first, second);
  };
  Value *zero = builder.getInt64(0);
  Value *trips = draft[loop.trips];
  Value *pivot = draft.emit(builder, *found);
  Value *next = builder.CreateBinaryIntrinsic(Intrinsic::smax,
                                              builder.CreateAdd(pivot, builder.getInt64(1)), zero);
  Value *before = least(pivot, trips);
  Value *at = least(least(next, builder.getInt64(1)), builder.CreateSub(trips, pivot));
  Value *after = builder.CreateSub(trips, next);
  narrow(*copyBefore(draft, loop), zero, before);
  narrow(*copyBefore(draft, loop), pivot, at);
  narrow(*draft[loop.counter], next, after);
  draft.remark(loop, "Loop split around the iteration whose results the others read");
  return true;
}

} // namespace gangway
