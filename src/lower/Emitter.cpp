#include "lower/Emitter.h"

#include "analysis/GangLoops.h"
#include "lower/KernelEmitter.h"

using namespace llvm;

namespace gangway {

using Gangs = KernelPlan::Gangs;

void emitKernel(Facts &facts, const Variant &variant, const KernelPlan &kernel, bool onCpu,
                Function &into) {
  Emitter(facts, variant, kernel, onCpu, into).run();
}

GangReductions gangReductionsOf(const Nest &nest, const Variant &variant,
                                const KernelPlan &kernel) {
  GangReductions reductions;
  if (kernel.gangs == Gangs::Redundant) {
    for (const GangResult &each : variant.gangResults)
      reductions.scalars.push_back(each.first->getType());
    reductions.arrays = nest.arrayReductions;
    for (const CountedLoop &loop : nest.loops)
      if (asksForGangs(nest, loop))
        append_range(reductions.arrays, loop.arrayReductions);
  } else if (kernel.gangs == Gangs::Sharing) {
    const CountedLoop &loop = kernel.simt.longSum ? *kernel.simt.longSum : *kernel.shared;
    for (const Carried &each : variant.of(loop).carried)
      if (each.fold)
        reductions.scalars.push_back(each.phi->getType());
    reductions.arrays = loop.arrayReductions;
  }
  return reductions;
}

} // namespace gangway
