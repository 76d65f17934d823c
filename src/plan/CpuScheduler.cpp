#include "plan/Bands.h"
#include "plan/Partition.h"
#include "plan/Scheduler.h"

using namespace llvm;

namespace gangway {

Schedule scheduleForCpu(Facts &facts, const Variant &variant, const KernelPlan &kernel) {
  Schedule schedule;
  std::vector<const CountedLoop *> pending = topLoops(kernel);
  while (!pending.empty()) {
    const CountedLoop &loop = *pending.back();
    pending.pop_back();
    append_range(pending, loop.children);
    if (loop.children.empty() && variant.of(loop).parallel)
      schedule.loops[&loop].simd = true;
    if (!isGangLoop(facts, kernel, loop))
      continue;

    LoopSchedule &gang = schedule.loops[&loop];
    const bool redundant = kernel.gangs == KernelPlan::Gangs::Redundant;
    gang.spread = {
        {Dimension::Of::Block, redundant ? loop.directive->clauses.gangDimension - 1 : 0}};
    gang.leadsBand = gang.acrossGangs = true;
    if (redundant)
      continue;
    // The innermost loop is left whole for SIMD.
    const Band band = bandFrom(facts, variant, loop);
    size_t depth = rectangularDepth(band);
    if (depth > 1 && band[depth - 1]->children.empty())
      --depth;
    for (const CountedLoop *inner : ArrayRef(band).slice(1, depth - 1)) {
      gang.fused.push_back(inner);
      schedule.loops[inner].isFused = true;
    }
  }
  return schedule;
}

} // namespace gangway
