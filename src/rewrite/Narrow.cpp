// Turns a condition on two counters into the bounds of the inner loop, so that tiles can serve it.
#include "rewrite/Rewrites.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gangway {
namespace {

/// The branch under which an iteration of `loop` does all that it does, or null.
BranchInst *soleGuardOf(const Nest &nest, const CountedLoop &loop, const BasicBlock &guarded) {
  const BasicBlock *entered = &guarded;
  while (nest.dominatorOf(entered) && !nest.alwaysRuns(nest.dominatorOf(entered)))
    entered = nest.dominatorOf(entered);
  const BasicBlock *test = entered->getSinglePredecessor();
  if (!test || nest.loopOf(test) != &loop || test == loop.cycle->getHeader())
    return nullptr;
  for (const BasicBlock *block : loop.cycle->blocks())
    if (!nest.dominates(entered, block) && any_of(*block, hasEffect))
      return nullptr;
  auto *branch = dyn_cast<BranchInst>(const_cast<Instruction *>(test->getTerminator()));
  return branch && branch->isConditional() && isa<ICmpInst>(branch->getCondition()) ? branch
                                                                                    : nullptr;
}

} // namespace

bool narrowToTriangle(Draft &draft, const CountedLoop &loop) {
  Facts &facts = draft.facts;
  const CountedLoop *rows = loop.parent;
  if (!draft.nest.region.hasSimt || !rows || loop.children.size() != 1 || !loop.carried().empty() ||
      loop.chunk || rows->chunk || !draft.nest.region.numGangs.empty() ||
      !draft.verdictOf(loop).parallel)
    return false;
  const CountedLoop &sum = *loop.children.front();
  if (sum.unconditional || sum.carried().empty() || !sum.children.empty())
    return false;
  const BasicBlock *guarded = sum.cycle->getLoopPreheader();
  BranchInst *branch = soleGuardOf(draft.nest, loop, *guarded);
  if (!branch)
    return false;
  const auto *compare = cast<ICmpInst>(branch->getCondition());
  const bool runsIfTrue = draft.nest.dominates(branch->getSuccessor(0), guarded);
  if (!compare->isSigned() || compare->getOperand(0)->getType()->getScalarSizeInBits() > 64 ||
      !compare->getOperand(0)->getType()->isIntegerTy())
    return false;

  // The body runs where this is at least zero.
  const CmpInst::Predicate holds =
      runsIfTrue ? compare->getPredicate() : compare->getInversePredicate();
  Polynomial margin =
      facts.polynomials.of(compare->getOperand(0)) - facts.polynomials.of(compare->getOperand(1));
  margin = (margin * Polynomial(ICmpInst::isGT(holds) || ICmpInst::isGE(holds) ? 1 : -1)) -
           Polynomial(CmpInst::isStrictPredicate(holds));
  const Polynomial row = facts.polynomials.of(rows->counter);
  const Polynomial column = facts.polynomials.of(loop.counter);
  const Polynomial trips = facts.host.tripsOf(loop);
  const auto isNotNegative = [](const Polynomial &value) {
    return value.asConstant().value_or(-1) >= 0;
  };
  // The new bound must be within the old one in every row.
  Polynomial first;
  Polynomial end = trips;
  if (isNotNegative(column - row - margin))
    first = column - margin;
  else if (isNotNegative(trips - facts.host.tripsOf(*rows) - (margin + column - row)))
    end = margin + column + Polynomial(1);
  else
    return false;
  if (!facts.host.has(trips) || !facts.host.has(facts.host.tripsOf(*rows)))
    return false;

  IRBuilder<> builder(draft.partsOf(loop).preheader->getTerminator());
  narrow(*draft[loop.counter], draft.emit(builder, first), draft.emit(builder, end - first));
  BasicBlock *test = draft[branch->getParent()];
  draft[branch]->setCondition(builder.getInt1(runsIfTrue));
  ConstantFoldTerminator(test);
  EliminateUnreachableBlocks(*test->getParent());
  draft.remark(loop, "Loop narrowed to the triangle that its condition selects");
  return true;
}

} // namespace gangway
