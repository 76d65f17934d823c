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

/// Under `gang(static:)` and `num_gangs`, each gang steps its own variables in its own iterations.
static bool isSteppedByEachGang(const Region &region, const Loop &loop, const PHINode &phi) {
  const LoopDirective *directive = parallelDirectiveOf(region, loop);
  const Directive &construct = region.directive();
  // Flang steps a DO variable in a value that has no name.
  return directive && phi.hasName() && construct.kind == Directive::Kind::Parallel &&
         !construct.numGangs.empty() && loopTagIn(*loop.getHeader())->arg_size() > 2 &&
         !directive->clauses.worker && !directive->clauses.vector &&
         none_of(region.captures, [&](const Capture &each) {
           return each.isIndex && each.variable.name == variableName(phi);
         });
}

bool declaresIndependence(const Region &region, const LoopDirective *directive) {
  const Directive::Kind kind = region.directive().kind;
  return directive && kind != Directive::Kind::Serial &&
         (directive->clauses.order == LoopClauses::Order::Independent ||
          (directive->clauses.order == LoopClauses::Order::Default &&
           kind == Directive::Kind::Parallel));
}

bool isDeclaredIndependent(const Region &region, const Loop &loop) {
  return declaresIndependence(region, parallelDirectiveOf(region, loop));
}

void raise(Region &region, IsUnchanged isUnchanged) {
  rejoinDeadEnds(*region.function);
  DominatorTree dominators;
  LoopInfo cycles;
  simplifyLoops(*region.function, dominators, cycles);
  const SmallVector<Loop *, 4> outerFirst = cycles.getLoopsInPreorder();
  // A loop that is to run in order keeps its serial meaning even if it changes its bound.
  for (Loop *cycle : reverse(outerFirst))
    countLoop(*cycle, cycles, parallelDirectiveOf(region, *cycle) != nullptr, isUnchanged,
              [&](const PHINode &phi) { return isSteppedByEachGang(region, *cycle, phi); });
  measureDistancesOnHost(region);
}

} // namespace gangway
