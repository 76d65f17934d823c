#include "plan/LongSums.h"

#include "plan/Interleave.h"

using namespace llvm;

namespace gangway {

std::optional<Schedule> scheduleLongSum(Facts &facts, const Variant &variant, const Band &band) {
  using Of = Dimension::Of;
  constexpr unsigned blockThreads = 256;
  const CountedLoop *inner = soleInnerLoop(facts, variant, *band.back());
  if (!inner || !variant.of(*inner).parallel || inner->carried().empty() ||
      !all_of(variant.of(*inner).carried, [](const Carried &each) { return each.fold; }) ||
      !facts.host.has(facts.host.tripsOf(*inner)) ||
      facts.host.tripsOf(*inner).asConstant().value_or(shortestLongSum) < shortestLongSum ||
      any_of(facts.memory.in(*inner), [](const Access *each) { return each->writes; }) ||
      !isPlainBand(facts, band))
    return std::nullopt;
  Schedule schedule;
  schedule.teams = true;
  schedule.threadAxes = axisBit(0);
  schedule.blockThreads = blockThreads;
  schedule.longSum = inner;
  LoopSchedule &outer = schedule.loops[band.front()];
  for (const CountedLoop *loop : drop_begin(band)) {
    outer.fused.push_back(loop);
    schedule.loops[loop].isFused = true;
  }
  LoopSchedule &sum = schedule.loops[inner];
  const bool lanesInside =
      isShort(facts, *band.back()) ||
      scatterOf(facts, *inner, *inner) < scatterOf(facts, *band.back(), *inner);
  (lanesInside ? sum : outer).spread = {{Of::Block, 0}, {Of::Thread, 0}};
  (lanesInside ? outer : sum).spread = {{Of::Block, 1}};
  sum.leadsBand = true;
  sum.bandAxes = sum.threadAxes();
  interleaveInTeam(facts, *inner, sum);
  return schedule;
}

} // namespace gangway
