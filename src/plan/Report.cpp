#include "plan/Report.h"

#include "abi/gangway_abi.h"
#include "markers/Remarks.h"
#include "nest/Operations.h"
#include "plan/KernelPlace.h"
#include "support/Words.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

/// The directive that would ask for the placing that `loop` has.
std::string scheduleText(Language language, const Layout &layout, const CountedLoop &loop) {
  const bool fortran = language == Language::Fortran;
  const LoopLayout &placed = layout.of(loop);
  const auto comment = [&](const std::string &text) {
    return fortran ? " ! " + text : " /* " + text + " */";
  };
  if (placed.isCollapsed)
    return " " + comment(loop.place ? "collapsed" : "auto-collapsed");
  const bool isOpenMp = speaksOpenMp();
  std::vector<std::string> levels;
  const auto addLevel = [&](const char *openAcc, const char *openMp) {
    if (!isOpenMp || !is_contained(levels, openMp))
      levels.emplace_back(isOpenMp ? openMp : openAcc);
  };
  std::vector<std::string> indices;
  for (const Dimension &each : placed.spread) {
    const bool block = each.of == Dimension::Of::Block;
    const bool rows = each.axis > 0 && layout.inGroups;
    if (!block && rows && !layout.hasRows)
      continue;
    addLevel(block ? "gang" : (rows ? "worker" : "vector"), block ? "teams" : "threads");
    const std::string index = block ? "blockIdx" : "threadIdx";
    indices.push_back((fortran ? StringRef(index).lower() + "%" : index + ".") + "xyz"[each.axis]);
  }
  if (placed.simd || placed.strip)
    addLevel("vector", "simd");
  std::string text = std::string(fortran ? "!$acc" : "#pragma acc") + " loop " +
                     (levels.empty() ? "seq" : join(levels, ", "));
  if (isOpenMp)
    text =
        levels.empty() ? "Loop run sequentially" : "Loop parallelized across " + join(levels, ", ");
  if (!placed.collapsed.empty())
    text += formatv(" collapse({0})", placed.collapsed.size() + 1);
  if (placed.strip)
    text += formatv(" tile({0})", placed.strip);
  if (placed.copies > 1)
    indices.push_back(formatv("{0} at a time", placed.copies));
  return indices.empty() || (!layout.threadAxes && !layout.inGroups)
             ? text
             : text + comment(join(indices, " "));
}

bool isDeclared(const Region &region, const CountedLoop &loop, const std::string &name) {
  return (loop.directive && is_contained(loop.directive->reduced, name)) ||
         any_of(region.captures,
                [&](const Capture &each) { return each.reduction && each.variable.name == name; });
}

/// Each loop before those inside it, and neighbours by their lines.
std::vector<const CountedLoop *> inSourceOrder(const Nest &nest) {
  std::vector<const CountedLoop *> loops;
  const auto addInside = [&](const auto &self, const CountedLoop *parent) -> void {
    std::multimap<unsigned, const CountedLoop *> inside;
    for (const CountedLoop &loop : nest.loops)
      if (loop.parent == parent)
        inside.emplace(loop.location.line, &loop);
    for (const CountedLoop *loop : make_second_range(inside)) {
      loops.push_back(loop);
      self(self, loop);
    }
  };
  addInside(addInside, nullptr);
  return loops;
}

class Report {
public:
  Report(const Plan &plan, const Variant &variant, Listing &listing)
      : plan(plan), variant(variant), facts(*variant.facts), region(facts.nest.region),
        listing(listing) {}

  void addTests();
  void addLoops();
  void addKernel(const KernelPlan &kernel, bool onCpu, const char *target);

private:
  void add(unsigned line, std::string text) {
    listing.add(region.construct.routine, line, std::move(text));
  }

  const Plan &plan;
  const Variant &variant;
  const Facts &facts;
  const Region &region;
  Listing &listing;
};

void Report::addLoops() {
  for (const CountedLoop &loop : facts.nest.loops) {
    const Verdict &verdict = variant.of(loop);
    // As for the vendor, the loops of a `parallel loop` itself need no verdict.
    if (verdict.parallel && (!facts.nest.isDeclaredIndependent(loop) ||
                             !region.rules.loopsAreIndependent || (loop.parent && !loop.place)))
      add(loop.location.line, "Loop is parallelizable");
    add(loop.location.line, verdict.reason);
    if (none_of(variant.kernels, [&](const KernelPlan &each) { return each.maySpread(loop); }))
      add(loop.location.line, verdict.advice);
    if (is_contained(variant.hostLoops, &loop))
      add(loop.location.line, "Sequential loop scheduled on host");
  }
}

void Report::addKernel(const KernelPlan &kernel, bool onCpu, const char *target) {
  const Schedule &schedule = onCpu ? *kernel.cpu : *kernel.simt;
  const Layout &layout = schedule.layout;
  const std::vector<const CountedLoop *> top = topLoops(kernel);
  const bool serial = kernel.gangs == KernelPlan::Gangs::One && !kernel.simt->layout.threadAxes;
  const unsigned line = placeOf(variant, kernel).line;
  if (serial && top.empty() && variant.kernels.size() > 1 && line == kernel.location.line)
    return;
  std::vector<std::string> lines;
  if (serial && !onCpu && kernel.special.empty())
    lines.emplace_back("Accelerator serial kernel generated");
  lines.push_back(formatv("Generating {0} code", target));
  append_range(lines, schedule.describe());
  for (const auto &special :
       onCpu ? ArrayRef<std::unique_ptr<Schedule>>() : ArrayRef(kernel.special))
    append_range(lines, special->describe());
  const std::vector<const CountedLoop *> loops = inSourceOrder(facts.nest);
  for (const CountedLoop &loop : make_pointee_range(loops)) {
    if (hasTag(loop.counter, tags::recheck) ||
        none_of(top, [&](const CountedLoop *each) { return each->encloses(&loop); }))
      continue;
    // A routine that is called twice brings its loops twice.
    if (std::string text = formatv("{0,2}, {1}", loop.location.line,
                                   scheduleText(region.construct.language, layout, loop));
        layout.of(loop).isCollapsed || !is_contained(lines, text))
      lines.push_back(std::move(text));
    SetVector<std::string, std::vector<std::string>, std::set<std::string>> reductions;
    for (const Carried &carried : variant.of(loop).carried)
      if (carried.kind == Carried::Kind::Reduced && layout.of(loop).leadsBand &&
          !carried.phi->getName().contains(unreportedSuffix)) {
        const std::string name = carried.phi->getName().split('.').first.empty()
                                     ? formatv("an expression at line {0}", loop.location.line)
                                     : variableName(*carried.phi);
        reductions.insert(
            formatv("    Generating {0}reduction({1}:{2})",
                    isDeclared(region, loop, name) ? "" : "implicit ",
                    spellingOf(carried.fold.value_or(Fold::Add), region.construct.language), name));
      }
    for (const CallInst *call : loop.arrayReductions) {
      const ArrayReduction &array = region.tables.arrayReductions[numberOf(*call)];
      reductions.insert(formatv("    Generating reduction({0}:{1})",
                                spellingOf(array.parts.front().fold, region.construct.language),
                                array.name));
    }
    append_range(lines, reductions);
  }
  add(line, join(lines, "\n"));
}

void Report::addTests() {
  const unsigned line = region.construct.location.line;
  std::set<std::string> tested;
  for (const auto &[first, second] : plan.apart)
    tested.insert({first->name, second->name});
  if (!tested.empty())
    add(line, "Generating run-time test for overlap of " + join(tested, ","));

  if (!plan.tests.empty())
    add(line, "Generating run-time test of subscripts");
  for (const Remark &remark : plan.remarks)
    add(remark.line, remark.text);
}

} // namespace

void reportFusion(const Plan &plan, Listing &listing) {
  const Construct &construct = plan.best.facts->nest.region.construct;
  for (const Remark &remark : plan.fused->remarks)
    listing.add(construct.routine, remark.line, remark.text);
  for (const Capture *scratch : plan.fused->absent)
    listing.add(construct.routine, construct.location.line,
                formatv("Loops are not fused if {0} is already present", scratch->variable.name));
}

void reportPlan(const Plan &plan, unsigned targets, Listing &listing) {
  Report report(plan, plan.best, listing);
  report.addTests();
  report.addLoops();
  const char *device = targets & GW_TARGET_GPU ? "NVIDIA GPU" : "emulator";
  if (plan.fused) {
    reportFusion(plan, listing);
    for (const KernelPlan &kernel : plan.fused->variant.kernels)
      Report(plan, plan.fused->variant, listing).addKernel(kernel, false, device);
  }
  for (const KernelPlan &kernel : plan.best.kernels) {
    if ((targets & (GW_TARGET_GPU | GW_TARGET_EMU)) && !plan.fused)
      report.addKernel(kernel, false, device);
    if (targets & GW_TARGET_MULTICORE)
      report.addKernel(kernel, true, "Multicore");
  }
}

void reportMovedLoop(const MovedLoop &moved, Listing &listing) {
  const Construct &construct = moved.nest.region.construct;
  listing.add(construct.routine, moved.location.line,
              formatv("If the data is present, loop fused into the GPU kernel at line {0}",
                      construct.location.line));
  for (const auto &special : moved.plan.best.kernels.front().special)
    for (const std::string &text : special->describe())
      listing.add(construct.routine, moved.location.line, text);
}

} // namespace gangway
