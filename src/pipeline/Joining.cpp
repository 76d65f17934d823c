// The stage that replaces neighbouring regions by one, where that needs fewer kernels.
#include "pipeline/Stages.h"
#include "plan/Report.h"
#include "region/Join.h"
#include "region/ScalarAliases.h"
#include "region/Scratch.h"
#include "schedules/Table.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway::stages {
namespace {

/// One overlap of arrays sends all of them to the fallback.
constexpr size_t mostJoined = 8;

/// Whether every kernel is one loop that gangs share, and that gives the same bits on any grid.
bool isAllParallel(const Variant &variant) {
  return !variant.kernels.empty() && variant.hostLoops.empty() && variant.parts.empty() &&
         all_of(variant.kernels,
                [](const KernelPlan &kernel) { return kernel.shared && kernel.special.empty(); }) &&
         none_of(variant.verdicts, [](const auto &each) {
           return each.second.parallel && !each.second.carried.empty();
         });
}

bool isJoinable(const RegionPlan &region, const PipelineOptions &options) {
  const Plan &plan = region.plan;
  return mayFuse(*region.region, options) && !region.inMemory && isAllParallel(plan.best) &&
         canBeJoined(region.facts(), region.data);
}

size_t launchesOf(const Plan &plan) {
  return (plan.fused ? plan.fused->variant : plan.best).kernels.size();
}

/// Plans `joined`, and returns whether it is better than its parts, which have `launches`.
bool planJoined(RegionPlan &joined, size_t launches, ModuleJob &unit) {
  Region &region = *joined.region;
  joined.nest = std::make_unique<Nest>(region, *region.function);
  joined.versions = std::make_unique<Versions>(*joined.nest, unit.options.safePointers);
  joined.versions->rewrite();
  findScratch(region, joined.facts());
  Plan &plan = joined.plan = makePlan(*joined.versions, scheduleTable);
  // Arrays of different constructs may well overlap, and that must not cost their parallelism.
  if (!isAllParallel(plan.best) || (plan.fallback && !isAllParallel(*plan.fallback)) ||
      !findAliasedScalars(joined.facts()).empty())
    return false;
  addFusedVariant(plan, *joined.versions, scheduleTable);
  if (!plan.fused || launchesOf(plan) >= launches)
    return false;
  joined.data = gangway::decideData(joined.facts(), unit.diagnostics);
  return true;
}

} // namespace

void join(FunctionJob &job) {
  std::list<RegionPlan> &regions = job.plan.regions;
  const PipelineOptions &options = job.unit.options;
  for (auto first = regions.begin(); first != regions.end();) {
    std::vector<const Facts *> parts;
    size_t launches = 0;
    auto end = first;
    for (; end != regions.end() && parts.size() < mostJoined && isJoinable(*end, options) &&
           (parts.empty() || canFollow(parts, end->facts())) &&
           all_of(make_range(first, end),
                  [&](const RegionPlan &each) { return findSamePieces(each.data, end->data); });
         ++end) {
      parts.push_back(&end->facts());
      launches += launchesOf(end->plan);
    }
    if (parts.size() < 2) {
      ++first;
      continue;
    }
    const auto joined = regions.emplace(first, joinRegions(parts));
    if (!planJoined(*joined, launches, job.unit)) {
      regions.erase(joined);
      first = end;
      continue;
    }
    if (options.info) {
      const Construct &construct = joined->region->construct;
      for (const Facts *part : drop_begin(parts))
        options.info->add(
            construct.routine, part->nest.region.construct.location.line,
            formatv("Construct joined to the one at line {0}", construct.location.line));
      reportFusion(joined->plan, *options.info);
    }
    first = regions.erase(first, end);
  }
}

} // namespace gangway::stages
