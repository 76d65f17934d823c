#include "plan/Plan.h"

#include "plan/Partition.h"

using namespace llvm;

namespace gangway {
namespace {

bool allowsSpecial(const Variant &variant, const ScheduleKind &kind) {
  const Region &region = variant.facts->nest.region;
  return !variant.isFallback && !region.isStepped &&
         (region.numGangs.empty() || kind.heedsNumGangs);
}

void chooseSchedules(const Variant &variant, KernelPlan &kernel, ScheduleTable table) {
  for (const ScheduleKind *kind : table) {
    std::unique_ptr<Schedule> &general =
        kind->target == ScheduleKind::Target::Cpu ? kernel.cpu : kernel.simt;
    if (kind->isSpecial ? !allowsSpecial(variant, *kind) : general != nullptr)
      continue;
    Schedules found = kind->match(variant, kernel);
    if (kind->isSpecial)
      std::ranges::move(found, std::back_inserter(kernel.special));
    else if (!found.empty())
      general = std::move(found.front());
  }
}

/// Whether the gang loops of a Redundant kernel all have the same layout.
bool sharesOutAlike(const Layout &layout) {
  std::set<std::pair<size_t, size_t>> shapes;
  for (const auto &[loop, placed] : layout.loops)
    if (placed.acrossGangs)
      shapes.emplace(placed.spread.size(), placed.collapsed.size());
  return shapes.size() <= 1;
}

/// A variant that has verdicts and no kernels yet.
Variant startVariant(Facts &facts, Assume assume, Verdicts verdicts, bool isFallback,
                     ScheduleTable table) {
  Variant variant;
  variant.facts = &facts;
  variant.assume = assume;
  variant.isFallback = isFallback;
  variant.verdicts = std::move(verdicts);
  for (const CountedLoop &loop : facts.nest.loops)
    if (!variant.of(loop).parallel && any_of(table, [&](const ScheduleKind *kind) {
          return kind->claims && allowsSpecial(variant, *kind) && kind->claims(variant, loop);
        }))
      variant.claimed.insert(&loop);
  return variant;
}

Variant finishVariant(Variant variant, ScheduleTable table, bool keepsIterations = true) {
  partition(*variant.facts, variant, keepsIterations);
  for (KernelPlan &kernel : variant.kernels)
    chooseSchedules(variant, kernel, table);
  if (!variant.needsSameGangs || sharesOutAlike(variant.kernels.front().simt->layout))
    return variant;
  // Gangs that only save launches keep no state, so the verdicts are as they were given.
  return finishVariant(startVariant(*variant.facts, variant.assume, std::move(variant.verdicts),
                                    variant.isFallback, table),
                       table, false);
}

/// What the kernels of `variant` rest on.
Tests testsOf(const Variant &variant) {
  Tests tests = variant.tests;
  for (const KernelPlan &kernel : variant.kernels)
    for (const std::unique_ptr<Schedule> &schedule : kernel.special)
      addTests(tests, schedule->tests);
  // A loop that runs in order on every target needs no test.
  for (const CountedLoop &loop : variant.facts->nest.loops)
    if (any_of(variant.kernels, [&](const KernelPlan &kernel) {
          return kernel.simt->layout.loops.contains(&loop) ||
                 kernel.cpu->layout.loops.contains(&loop) ||
                 (!kernel.special.empty() && kernel.shared && kernel.shared->encloses(&loop));
        }))
      addTests(tests, variant.of(loop).tests);
  return tests;
}

} // namespace

bool KernelPlan::maySpread(const CountedLoop &loop) const {
  return any_of(special, [&](const auto &each) { return !each->layout.of(loop).spread.empty(); });
}

std::vector<const CountedLoop *> topLoops(const KernelPlan &kernel) {
  std::vector<const CountedLoop *> loops;
  for (const Item *item : kernel.items)
    append_range(loops, item->loops);
  return loops;
}

Plan makePlan(Versions &versions, ScheduleTable table, bool inOneGang) {
  Facts &original = versions.original().facts;
  const auto assumingNothing = [&](bool isFallback) {
    return finishVariant(startVariant(original, Assume::Nothing,
                                      judgeAll(original, Assume::Nothing), isFallback, table),
                         table);
  };
  Version &best = versions.best();
  Plan plan;
  plan.best = startVariant(best.facts, Assume::Disjoint, best.verdicts, false, table);
  if (plan.best.claimed.empty() &&
      none_of(best.verdicts, [](const auto &each) { return each.second.parallel; })) {
    plan.best = assumingNothing(false);
    return plan;
  }
  plan.best.isOneGang = inOneGang;
  plan.best = finishVariant(std::move(plan.best), table);
  plan.apart = original.memory.assumedDisjoint();
  plan.tests = versions.tests;
  addTests(plan.tests, testsOf(plan.best));
  plan.remarks = versions.remarks;
  if (!plan.apart.empty() || !plan.tests.empty())
    plan.fallback = assumingNothing(true);
  return plan;
}

void addFusedVariant(Plan &plan, Versions &versions, ScheduleTable table) {
  // Gangs that run a whole region can tell how its loops are shared out.
  if (plan.best.assume != Assume::Disjoint || plan.best.gangsHaveCopies)
    return;
  versions.fuse();
  if (!versions.fused)
    return;
  Versions &fused = *versions.fused;
  Version &last = fused.best();
  Variant variant =
      finishVariant(startVariant(last.facts, Assume::Disjoint, last.verdicts, false, table), table);
  if (variant.gangsHaveCopies || variant.kernels.empty())
    return;
  variant.isFused = true;
  Tests tests = fused.tests;
  addTests(tests, testsOf(variant));
  plan.fused = {std::move(variant),
                std::move(tests),
                {fused.absent.begin(), fused.absent.end()},
                fused.remarks};
}

} // namespace gangway
