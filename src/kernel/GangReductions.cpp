#include "kernel/GangReductions.h"

#include "analysis/GangLoops.h"

using namespace llvm;

namespace gangway {

GangReductions gangReductionsOf(const Variant &variant, const CountedLoop &loop) {
  GangReductions reductions{{}, loop.arrayReductions};
  for (const Carried &each : variant.of(loop).carried)
    if (each.fold)
      reductions.scalars.push_back(each.phi->getType());
  return reductions;
}

GangReductions gangReductionsOf(const Variant &variant, const KernelPlan &kernel) {
  if (kernel.gangs != KernelPlan::Gangs::Redundant)
    return kernel.shared ? gangReductionsOf(variant, *kernel.shared) : GangReductions();
  const Nest &nest = variant.facts->nest;
  GangReductions reductions{{}, nest.arrayReductions};
  for (const GangResult &each : variant.gangResults)
    reductions.scalars.push_back(each.first->getType());
  for (const CountedLoop &loop : nest.loops)
    if (asksForGangs(nest, loop))
      append_range(reductions.arrays, loop.arrayReductions);
  return reductions;
}

} // namespace gangway
