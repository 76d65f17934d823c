#include "nest/Raise.h"

#include "nest/Distances.h"
#include "nest/Operations.h"
#include "nest/Simplify.h"

#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace gangway {

const LoopDirective *parallelDirectiveOf(const Region &region, const Loop &loop) {
  const CallInst *tag = loopTagIn(*loop.getHeader());
  const LoopDirective *directive = tag ? &region.tables.loops[numberOf(*tag)] : nullptr;
  return directive && directive->clauses.order != LoopClauses::Order::Seq ? directive : nullptr;
}

void raise(Region &region, IsUnchanged isUnchanged) {
  rejoinDeadEnds(*region.function);
  DominatorTree dominators;
  LoopInfo cycles;
  simplifyLoops(*region.function, dominators, cycles);
  const SmallVector<Loop *, 4> outerFirst = cycles.getLoopsInPreorder();
  // A loop that is to run in order keeps its serial meaning even if it changes its bound.
  for (Loop *cycle : reverse(outerFirst))
    countLoop(*cycle, cycles, parallelDirectiveOf(region, *cycle) != nullptr, isUnchanged);
  measureDistancesOnHost(region);
}

} // namespace gangway
