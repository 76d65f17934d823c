#include "plan/Print.h"

#include "region/DataReport.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

std::string textOf(const DataRecord &record) {
  const char *action = record.action == GW_LOOKUP       ? "look up"
                       : record.action == GW_DEVICEPTR  ? "deviceptr"
                       : record.action == GW_USE_DEVICE ? "use_device"
                                                        : clauseNameOf(record.action);
  return std::string(action) + " " + record.name;
}

const char *textOf(const DataDecision &data) {
  switch (data.extent) {
  case DataDecision::Extent::Whole: return ", all of it";
  case DataDecision::Extent::Footprint:
    return data.footprint.exact ? ", what the region touches" : ", what the region may touch";
  default: return "";
  }
}

std::string textOf(const LoopLayout &placed) {
  std::vector<std::string> parts;
  if (!placed.spread.empty())
    parts.push_back(join(map_range(placed.spread,
                                   [](const Dimension &each) {
                                     return (each.of == Dimension::Of::Block ? "block."
                                                                             : "thread.") +
                                            std::string(1, "xyz"[each.axis]);
                                   }),
                         " "));
  if (placed.copies > 1)
    parts.push_back(formatv("{0} at a time", placed.copies));
  if (placed.strip)
    parts.push_back(formatv("strips of {0}", placed.strip));
  for (const auto &[holds, text] :
       {std::pair(placed.isCollapsed, "collapsed"), std::pair(placed.inChunks, "in chunks"),
        std::pair(placed.simd, "simd")})
    if (holds)
      parts.emplace_back(text);
  return parts.empty() ? "in order" : join(parts, ", ");
}

const char *textOf(KernelPlan::Gangs gangs) {
  switch (gangs) {
  case KernelPlan::Gangs::One: return "one gang";
  case KernelPlan::Gangs::Sharing: return "gangs share a loop";
  case KernelPlan::Gangs::Redundant: return "each gang runs it all";
  }
  llvm_unreachable("every kind has a case");
}

void printKernel(raw_ostream &out, const Variant &variant, const KernelPlan &kernel,
                 unsigned indent) {
  out.indent(indent) << "kernel at line " << kernel.location.line << ": " << textOf(kernel.gangs)
                     << '\n';
  const std::vector<const CountedLoop *> top = topLoops(kernel);
  const auto print = [&](const char *target, const Schedule &schedule, const char *condition) {
    out.indent(indent + 2) << target << ": " << schedule.name() << condition << '\n';
    for (const CountedLoop &loop : variant.facts->nest.loops)
      if (any_of(top, [&](const CountedLoop *each) { return each->encloses(&loop); }))
        out.indent(indent + 4) << "loop at line " << loop.location.line << ": "
                               << textOf(schedule.layout.of(loop)) << '\n';
  };
  for (const std::unique_ptr<Schedule> &schedule : kernel.special)
    print("simt", *schedule, ", if the sizes suit it");
  print("simt", *kernel.simt, "");
  if (!variant.isFused)
    print("cpu", *kernel.cpu, "");
}

void printLaunches(raw_ostream &out, const Variant &variant, ArrayRef<KernelStep> steps,
                   unsigned indent) {
  for (const KernelStep &step : steps) {
    if (step.kernel) {
      printKernel(out, variant, variant.kernels[*step.kernel], indent);
    } else if (step.loop) {
      out.indent(indent) << "host loop at line " << step.loop->location.line << '\n';
      printLaunches(out, variant, step.body, indent + 2);
    } else {
      out.indent(indent) << "host branches\n";
      for (const KernelStep::Block &block : step.blocks) {
        printLaunches(out, variant, block.steps, indent + 2);
        for (const BasicBlock *next :
             SetVector<const BasicBlock *>(from_range, successors(block.block)))
          printLaunches(out, variant, block.edges.at(next), indent + 2);
      }
    }
  }
}

void printBest(raw_ostream &out, const Plan &plan, unsigned indent) {
  if (plan.fused) {
    out.indent(indent) << "fused, if it is on a GPU";
    for (const Capture *scratch : plan.fused->absent)
      out << " and " << scratch->variable.name << " was absent";
    out << (plan.fused->tests.empty() ? "\n" : " and the subscripts pass their test\n");
    printLaunches(out, plan.fused->variant, plan.fused->variant.steps, indent + 2);
    out.indent(indent) << "not fused\n";
  }
  printLaunches(out, plan.best, plan.best.steps, indent + (plan.fused ? 2 : 0));
}

void printPlan(raw_ostream &out, const Plan &plan, unsigned indent) {
  const auto &[best, apart, tests, remarks, fallback, fused] = plan;
  if (!fallback) {
    printBest(out, plan, indent);
    return;
  }
  std::vector<std::string> conditions;
  conditions.reserve(apart.size() + 1);
  for (const auto &[first, second] : apart)
    conditions.push_back(first->name + " is apart from " + second->name);
  if (!tests.empty())
    conditions.emplace_back("the subscripts pass their test");
  out.indent(indent) << "if " << join(conditions, " and ") << '\n';
  printBest(out, plan, indent + 2);
  out.indent(indent) << "otherwise\n";
  printLaunches(out, *fallback, fallback->steps, indent + 2);
}

/// Gathers neighbouring Host steps into one line.
class HostCode {
public:
  void add(const Step &step) {
    for (const Instruction &each :
         make_range(step.position->getIterator(), std::next(step.last->getIterator())))
      if (each.getDebugLoc() && each.getDebugLoc().getLine() && !isMarker(each) &&
          (each.mayWriteToMemory() || (each.isTerminator() && each.getNumSuccessors() > 1)))
        lines.insert(locationOf(each).line);
  }
  void flush(raw_ostream &out) {
    if (lines.size() > 1)
      out << "  host, lines " << *lines.begin() << " to " << *lines.rbegin();
    else if (!lines.empty())
      out << "  host, line " << *lines.begin();
    if (!lines.empty())
      out << '\n';
    *this = {};
  }

private:
  std::set<unsigned> lines;
};

void printStep(raw_ostream &out, const Step &step) {
  const auto printRecords = [&](const char *title) {
    out << "    " << title << '\n';
    if (step.region)
      printData(out, *step.region, 6);
    else
      for (const DataRecord &record : step.directive->data)
        out.indent(6) << textOf(record) << '\n';
  };
  const Construct *construct = step.region      ? &step.region->region->construct
                               : step.directive ? &step.directive->construct
                                                : nullptr;
  const unsigned line = construct ? construct->location.line : locationOf(*step.position).line;
  switch (step.kind) {
  case Step::Kind::Begin:
    out << (step.region ? "  region" : "  directive") << " at line " << line << '\n';
    break;
  case Step::Kind::Resume: out << "  end of the directive at line " << line << '\n'; break;
  case Step::Kind::SelectDevice: out << "  select a device at line " << line << '\n'; break;
  case Step::Kind::TestAliases:
    out << "    test for aliases of "
        << join(map_range(step.region->aliasedScalars,
                          [](const Capture *each) { return each->variable.name; }),
                ",")
        << '\n';
    break;
  case Step::Kind::Map:
    printRecords(step.region && !step.region->region->assumesNoAliases ? "if there are some, map"
                                                                       : "map");
    break;
  case Step::Kind::Transfer: printRecords("transfer"); break;
  case Step::Kind::Launch:
    out << "    launch\n";
    printKernels(out, *step.region, 6);
    break;
  case Step::Kind::Unmap: out << "    unmap\n"; break;
  case Step::Kind::Wait:
    out << (step.isDeferred                 ? "    wait later\n"
            : construct && construct->async ? "    wait, unless it is asynchronous\n"
                                            : "    wait\n");
    break;
  case Step::Kind::Host: break;
  }
}

} // namespace

void printData(raw_ostream &out, const RegionPlan &plan, unsigned indent) {
  for (const DataDecision &data : plan.data)
    out.indent(indent) << textOf(data.record) << textOf(data) << '\n';
}

void printKernels(raw_ostream &out, const RegionPlan &plan, unsigned indent) {
  if (!plan.moved) {
    printPlan(out, plan.plan, indent);
    return;
  }
  const Variant &moved = plan.moved->plan.best;
  out.indent(indent) << "once for all passes of the host loop at line " << plan.moved->location.line
                     << ", if its tests hold\n";
  printLaunches(out, moved, moved.steps, indent + 2);
  out.indent(indent) << "otherwise, in each pass\n";
  printPlan(out, plan.plan, indent + 2);
}

void printSteps(raw_ostream &out, const FunctionPlan &plan) {
  out << "function " << plan.function->getName() << '\n';
  HostCode host;
  for (const Step &step : plan.steps) {
    if (step.kind == Step::Kind::Host) {
      host.add(step);
      continue;
    }
    host.flush(out);
    printStep(out, step);
  }
  host.flush(out);
}

} // namespace gangway
