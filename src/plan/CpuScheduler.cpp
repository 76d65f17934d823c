#include "plan/Bands.h"
#include "plan/Partition.h"
#include "plan/Scheduler.h"
#include "plan/Tallies.h"

using namespace llvm;

namespace gangway {

namespace {

/// Enough to stream through memory, and few enough to keep the sums in the nearest cache.
constexpr unsigned streamingStrip = 512;
/// Enough to use whole cache lines across a transposition.
constexpr unsigned crossingStrip = 32;

/// A loop whose length is data, and that gathers, is too short to repay SIMD.
bool isSparseRow(Facts &facts, const CountedLoop &loop) {
  return loop.parent && !facts.host.canBoundTrips(loop) &&
         any_of(facts.memory.in(loop), [&](const Access *access) {
           return access->offset && !access->offset->allAtoms([&](Value *atom) {
             return atom == loop.counter || !loop.defines(atom);
           });
         });
}

unsigned stripOf(Facts &facts, const Variant &variant, const CountedLoop &loop) {
  const CountedLoop *inner = soleInnerLoop(facts, variant, loop);
  if (!inner || !variant.of(loop).parallel || !inner->cycle->isInnermost() ||
      !loop.carried().empty() || hasPrivateMemory(facts, loop) || isShort(facts, loop) ||
      isShort(facts, *inner))
    return 0;
  if (crosses(facts, loop, *inner, *inner) && crosses(facts, *inner, loop, *inner) &&
      inner->carried().empty())
    return crossingStrip;
  // A sequential loop has no SIMD of its own to lose.
  const double gain = variant.of(*inner).parallel ? 1 : 2;
  return scatterOf(facts, loop, *inner) < gain * scatterOf(facts, *inner, *inner) ? streamingStrip
                                                                                  : 0;
}

} // namespace

Schedule scheduleForCpu(Facts &facts, const Variant &variant, const KernelPlan &kernel) {
  Schedule schedule;
  std::vector<const CountedLoop *> pending = topLoops(kernel);
  while (!pending.empty()) {
    const CountedLoop &loop = *pending.back();
    pending.pop_back();
    append_range(pending, loop.children);
    if (schedule.of(loop).isFused && kernel.gangs == KernelPlan::Gangs::Redundant)
      continue;
    if (loop.children.empty() && variant.of(loop).parallel &&
        !(loop.parent && schedule.of(*loop.parent).strip) && !isSparseRow(facts, loop) &&
        !isNotWorthATest(facts, variant, loop))
      schedule.loops[&loop].simd = true;
    // A strip goes through all of its inner loop, of which a gang has only its share.
    const bool holdsGangLoop = any_of(
        loop.children, [&](const CountedLoop *inner) { return isGangLoop(facts, kernel, *inner); });
    if (const unsigned strip =
            variant.isFallback || holdsGangLoop ? 0 : stripOf(facts, variant, loop))
      schedule.loops[&loop].strip = strip;
    if (!isGangLoop(facts, kernel, loop))
      continue;

    LoopSchedule &gang = schedule.loops[&loop];
    const bool redundant = kernel.gangs == KernelPlan::Gangs::Redundant;
    gang.spread = {
        {Dimension::Of::Block, redundant ? loop.directive->clauses.gangDimension - 1 : 0}};
    gang.leadsBand = gang.acrossGangs = true;
    gang.inChunks = redundant && loop.chunk && isDealtInChunks(facts, variant, loop);
    if (gang.inChunks) {
      gang.simd = false;
      gang.strip = 0;
      // Chunks are of the iterations of all the collapsed loops.
      const Band band = bandFrom(facts, variant, loop);
      for (size_t depth = 1; depth < rectangularDepth(facts, variant, band) && band[depth]->place;
           ++depth) {
        gang.fused.push_back(band[depth]);
        schedule.loops[band[depth]].isFused = true;
      }
    }
    if (redundant)
      continue;
    // The innermost loop is left whole for SIMD.
    const Band band = bandFrom(facts, variant, loop);
    size_t depth = rectangularDepth(facts, variant, band);
    if (depth > 1 && band[depth - 1]->children.empty())
      --depth;
    // So is one that runs in strips.
    while (depth > 1 && stripOf(facts, variant, *band[depth - 1]))
      --depth;
    for (const CountedLoop *inner : ArrayRef(band).slice(1, depth - 1)) {
      gang.fused.push_back(inner);
      schedule.loops[inner].isFused = true;
    }
  }
  if (kernel.shared && !variant.isFallback)
    schedule.tallies = findTallies(facts, variant, kernel);
  for (Tally &tally : schedule.tallies)
    tally.replicas = 1;
  return schedule;
}

} // namespace gangway
