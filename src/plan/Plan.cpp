#include "plan/Plan.h"

#include "plan/Partition.h"
#include "plan/Scheduler.h"

using namespace llvm;

namespace gangway {
namespace {

Variant makeVariant(Facts &facts, Assume assume, bool tuned) {
  Variant variant;
  variant.assume = assume;
  for (const CountedLoop &loop : facts.nest.loops)
    variant.verdicts[&loop] = judge(facts, loop, assume);
  partition(facts, variant);
  for (KernelPlan &kernel : variant.kernels) {
    kernel.simt = scheduleForSimt(facts, variant, kernel, tuned);
    kernel.cpu = scheduleForCpu(facts, variant, kernel);
  }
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

Plan makePlan(Facts &facts) {
  Plan plan;
  plan.best = makeVariant(facts, Assume::Disjoint, true);
  if (none_of(plan.best.verdicts, [](const auto &each) { return each.second.parallel; })) {
    plan.best = makeVariant(facts, Assume::Nothing, true);
    return plan;
  }
  plan.apart = facts.memory.assumedDisjoint();
  // A loop that runs in order on every target needs no test.
  for (const CountedLoop &loop : facts.nest.loops) {
    const bool exploited = any_of(plan.best.kernels, [&](const KernelPlan &kernel) {
      return kernel.simt.loops.contains(&loop) || kernel.cpu.loops.contains(&loop);
    });
    for (const Meeting &test : plan.best.of(loop).tests)
      if (exploited && !is_contained(plan.tests, test))
        plan.tests.push_back(test);
  }
  if (!plan.apart.empty() || !plan.tests.empty())
    plan.fallback = makeVariant(facts, Assume::Nothing, false);
  return plan;
}

} // namespace gangway
