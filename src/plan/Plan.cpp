#include "plan/Plan.h"

#include "plan/LongSums.h"
#include "plan/Partition.h"
#include "plan/Scheduler.h"
#include "plan/Tiles.h"

using namespace llvm;

namespace gangway {
namespace {

void addAlternatives(Facts &facts, const Variant &variant, KernelPlan &kernel) {
  if (!kernel.shared || facts.nest.region.isStepped ||
      !facts.nest.region.directive().numGangs.empty())
    return;
  const Band band = bandFrom(facts, variant, *kernel.shared);
  std::vector<Schedule> schedules = scheduleTiles(facts, variant, band);
  if (std::optional<Schedule> found = scheduleLongSum(facts, variant, band))
    schedules.push_back(std::move(*found));
  KernelPlan alternative = kernel;
  for (Schedule &schedule : schedules) {
    alternative.simt = std::move(schedule);
    kernel.alternatives.push_back(alternative);
  }
}

/// Whether the gang loops of a Redundant kernel all have the same schedule.
bool sharesOutAlike(const Schedule &schedule) {
  std::set<std::pair<size_t, size_t>> shapes;
  for (const auto &[loop, placed] : schedule.loops)
    if (placed.acrossGangs)
      shapes.emplace(placed.spread.size(), placed.fused.size());
  return shapes.size() <= 1;
}

Variant makeVariant(Facts &facts, Assume assume, const Verdicts &verdicts, bool tuned,
                    bool keepsIterations = true) {
  Variant variant;
  variant.facts = &facts;
  variant.assume = assume;
  variant.isFallback = !tuned;
  variant.verdicts = verdicts;
  partition(facts, variant, keepsIterations);
  for (KernelPlan &kernel : variant.kernels) {
    kernel.simt = scheduleForSimt(facts, variant, kernel);
    kernel.cpu = scheduleForCpu(facts, variant, kernel);
    if (tuned)
      addAlternatives(facts, variant, kernel);
  }
  if (variant.needsSameGangs && !sharesOutAlike(variant.kernels.front().simt))
    return makeVariant(facts, assume, verdicts, tuned, false);
  return variant;
}

} // namespace

Axes LoopSchedule::threadAxes() const {
  Axes axes = 0;
  for (const Dimension &dimension : spread)
    if (dimension.of == Dimension::Of::Thread)
      axes |= axisBit(dimension.axis);
  return axes;
}

const LoopSchedule &Schedule::of(const CountedLoop &loop) const {
  static const LoopSchedule inOrder;
  const auto found = loops.find(&loop);
  return found == loops.end() ? inOrder : found->second;
}

Plan makePlan(Versions &versions) {
  Facts &original = versions.original().facts;
  const auto assumingNothing = [&](bool tuned) {
    return makeVariant(original, Assume::Nothing, judgeAll(original, Assume::Nothing), tuned);
  };
  Version &best = versions.best();
  Plan plan;
  if (none_of(best.verdicts, [](const auto &each) { return each.second.parallel; })) {
    plan.best = assumingNothing(true);
    return plan;
  }
  plan.best = makeVariant(best.facts, Assume::Disjoint, best.verdicts, true);
  plan.apart = original.memory.assumedDisjoint();
  plan.tests = versions.tests;
  addTests(plan.tests, plan.best.tests);
  plan.remarks = versions.remarks;
  // A loop that runs in order on every target needs no test.
  for (const CountedLoop &loop : best.facts.nest.loops)
    if (any_of(plan.best.kernels, [&](const KernelPlan &kernel) {
          return kernel.simt.loops.contains(&loop) || kernel.cpu.loops.contains(&loop) ||
                 (!kernel.alternatives.empty() && kernel.shared->encloses(&loop));
        }))
      addTests(plan.tests, plan.best.of(loop).tests);
  if (!plan.apart.empty() || !plan.tests.empty())
    plan.fallback = assumingNothing(false);
  return plan;
}

} // namespace gangway
