#include "plan/Report.h"

#include "abi/gangway_abi.h"
#include "markers/Annotations.h"
#include "nest/Operations.h"
#include "plan/Bands.h"
#include "plan/SectionText.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace gangway {
namespace {

constexpr const char *ifAbsent = " [if not already present]";

std::string clauseText(const Directive &directive, const Clause &clause) {
  using Kind = Clause::Kind;
  static constexpr std::array names{"copy",    "copyin",      "copyout",      "create",
                                    "present", "no_create",   "delete",       "attach",
                                    "detach",  "update self", "update device"};
  if (clause.kind > Kind::UpdateDevice)
    return "";
  const bool structured = directive.hasBody();
  const char *prefix = directive.kind == Directive::Kind::EnterData  ? "enter data "
                       : directive.kind == Directive::Kind::ExitData ? "exit data "
                                                                     : "";
  return formatv("Generating {0}{1}({2}){3}", prefix, names.at(static_cast<size_t>(clause.kind)),
                 clause.text, structured && clause.kind <= Kind::Create ? ifAbsent : "");
}

std::string implicitText(Facts &facts, const ImplicitData &data) {
  using Action = ImplicitData::Action;
  const Capture &capture = *data.capture;
  if (capture.enclosing || data.action > Action::LookUp || data.action == Action::NoCreate)
    return "";
  if (data.action == Action::LookUp)
    return formatv("Size of {0} is unknown, so it must be present; a data clause would give it",
                   capture.variable.name);
  const std::string section = sectionText(facts, data);
  if (data.action == Action::Present)
    return "Generating default present(" + section + ")";
  static constexpr std::array names{"copy", "copyin", "copyout", "create"};
  return formatv("Generating implicit {0}({1}){2}", names.at(static_cast<size_t>(data.action)),
                 section, ifAbsent);
}

/// Whether nothing that the compiler cannot see, such as a caller, can have made data present.
bool isCertainlyAbsent(const Capture &capture, const Function &host) {
  const bool isMain = host.getName() == "main" || host.getName() == "_QQmain";
  const bool isLocal = !capture.isHandle() && isa<AllocaInst>(capture.address);
  return (isMain || isLocal) && none_of(instructions(host), [&](const Instruction &each) {
           const auto *call = dyn_cast<CallBase>(&each);
           if (!call || isa<IntrinsicInst>(call) ||
               (isLocal && none_of(call->args(),
                                   [](const Use &each) { return each->getType()->isPointerTy(); })))
             return false;
           if (isMarker(*call)) {
             const Directive::Kind kind = directiveOf(*call).kind;
             return kind == Directive::Kind::EnterData || kind == Directive::Kind::Data;
           }
           const StringRef name = call->getCalledOperand()->getName();
           LibFunc known{};
           return !name.starts_with("_Fortran") && !name.starts_with("gw_") &&
                  !TargetLibraryInfoImpl(host.getParent()->getTargetTriple())
                       .getLibFunc(name, known);
         });
}

/// The directive that would ask for the schedule that `loop` has.
std::string scheduleText(const Directive &directive, const Schedule &schedule,
                         const CountedLoop &loop) {
  const bool fortran = directive.language == Directive::Language::Fortran;
  const LoopSchedule &placed = schedule.of(loop);
  const auto comment = [&](const std::string &text) {
    return fortran ? " ! " + text : " /* " + text + " */";
  };
  if (placed.isFused)
    return " " + comment(loop.place ? "collapsed" : "auto-collapsed");
  std::vector<std::string> levels;
  std::vector<std::string> indices;
  for (const Dimension &each : placed.spread) {
    const bool block = each.of == Dimension::Of::Block;
    const bool rows = each.axis > 0 && schedule.teams;
    if (!block && rows && !schedule.hasRows)
      continue;
    levels.emplace_back(block ? "gang" : (rows ? "worker" : "vector"));
    const std::string index = block ? "blockIdx" : "threadIdx";
    indices.push_back((fortran ? StringRef(index).lower() + "%" : index + ".") + "xyz"[each.axis]);
  }
  if (placed.simd || placed.strip)
    levels.emplace_back("vector");
  std::string text = std::string(fortran ? "!$acc" : "#pragma acc") + " loop " +
                     (levels.empty() ? "seq" : join(levels, ", "));
  if (!placed.fused.empty())
    text += formatv(" collapse({0})", placed.fused.size() + 1);
  if (placed.strip)
    text += formatv(" tile({0})", placed.strip);
  if (placed.copies > 1)
    indices.push_back(formatv("{0} at a time", placed.copies));
  return indices.empty() || (!schedule.threadAxes && !schedule.teams)
             ? text
             : text + comment(join(indices, " "));
}

std::string alternativeText(const Schedule &schedule) {
  if (const std::optional<Tiling> &tiling = schedule.tiling)
    return formatv("If {0}, the nest runs in tiles of {1}x{2} through shared memory{3}",
                   tiling->isFine ? "of middle size" : "large", tiling->sides[0].size,
                   tiling->sides[1].size, tiling->isProduct ? ", on tensor cores" : "");
  return formatv("If the nest is short, gangs share the reduction at line {0}",
                 schedule.longSum->location.line);
}

bool isDeclared(const Region &region, const CountedLoop &loop, const std::string &name) {
  return (loop.directive && is_contained(loop.directive->reduced, name)) ||
         any_of(region.captures,
                [&](const Capture &each) { return each.reduction && each.variable.name == name; });
}

} // namespace

void Report::add(const Directive &directive, unsigned line, std::string text) {
  if (listing)
    listing->add(directive.function, line, std::move(text));
}

void Report::addRoutine(const Function &function) {
  const DISubprogram *source = function.getSubprogram();
  if (!listing || !source || function.isDeclaration() || source->isArtificial() ||
      sys::path::filename(source->getFilename()) !=
          sys::path::filename(source->getUnit()->getFilename()))
    return;
  static constexpr std::array levels{"seq", "vector", "worker", "gang"};
  const std::optional<Routine> routine = routineOf(function);
  listing->addOnce(source->getName().str(), source->getLine(),
                   formatv("Generating {0}acc routine {1}", routine ? "" : "implicit ",
                           levels.at(static_cast<size_t>(routine.value_or(Routine()).level))));
}

void Report::addRepeatedCopies(const Region &region, ArrayRef<ImplicitData> implicit,
                               Diagnostics &diagnostics) {
  std::vector<const Capture *> copied;
  for (const Capture &capture : region.captures)
    if (capture.variable.kind != Variable::Kind::Scalar && !capture.enclosing &&
        (capture.clause ? capture.clause->kind <= Clause::Kind::CopyOut
                        : any_of(implicit, [&](const ImplicitData &data) {
                            return data.capture == &capture &&
                                   data.action <= ImplicitData::Action::CopyOut;
                          })))
      copied.push_back(&capture);
  if (copied.empty())
    return;
  Function &host = *region.marker.call->getFunction();
  const LoopInfo cycles((DominatorTree(host)));
  const Loop *loop = cycles.getLoopFor(region.marker.call->getParent());
  if (!loop)
    return;
  const auto textFor = [&](ArrayRef<const Capture *> captures) {
    return formatv(
               "{0} {1} copied on every pass of the loop at line {2}; put a data region around "
               "that loop",
               join(map_range(captures, [](const Capture *each) { return each->variable.name; }),
                    ","),
               captures.size() == 1 ? "is" : "are",
               locationOf(*loop->getOutermostLoop()->getHeader()->getTerminator()).line)
        .str();
  };
  const Directive &directive = region.directive();
  add(directive, directive.location.line, "Unless present, " + textFor(copied));
  erase_if(copied, [&](const Capture *each) { return !isCertainlyAbsent(*each, host); });
  if (!copied.empty() && (targets & (GW_TARGET_GPU | GW_TARGET_EMU)))
    diagnostics.warning(directive.location, textFor(copied));
}

void Report::addDirective(const Directive &directive) {
  for (const Clause &clause : directive.clauses)
    add(directive, directive.location.line, clauseText(directive, clause));
}

void Report::addLoops(const Variant &variant) {
  const Directive &directive = variant.facts->nest.region.directive();
  for (const CountedLoop &loop : variant.facts->nest.loops) {
    const Verdict &verdict = variant.of(loop);
    if (verdict.parallel && (!variant.facts->nest.isDeclaredIndependent(loop) ||
                             directive.kind != Directive::Kind::Parallel || loop.parent))
      add(directive, loop.location.line, "Loop is parallelizable");
    add(directive, loop.location.line, verdict.reason);
    add(directive, loop.location.line, verdict.advice);
    if (is_contained(variant.hostLoops, &loop))
      add(directive, loop.location.line, "Sequential loop scheduled on host");
  }
}

void Report::addKernel(const Variant &variant, const KernelPlan &kernel, bool onCpu,
                       const char *target) {
  const Facts &facts = *variant.facts;
  const Region &region = facts.nest.region;
  const Directive &directive = region.directive();
  const Schedule &schedule = onCpu ? kernel.cpu : kernel.simt;
  const std::vector<const CountedLoop *> top = topLoops(kernel);
  const unsigned line = kernel.location.line;
  const bool serial = kernel.gangs == KernelPlan::Gangs::One && !kernel.simt.threadAxes;
  if (serial && top.empty() && variant.kernels.size() > 1)
    return;
  if (serial && !onCpu)
    add(directive, line, "Accelerator serial kernel generated");
  add(directive, line, formatv("Generating {0} code", target));
  for (const Tally &tally : schedule.tallies)
    add(directive, line,
        "Atomic updates of " + tally.object->name +
            (onCpu ? " are gathered by each thread" : " are gathered in shared memory"));
  for (const KernelPlan &alternative :
       onCpu ? ArrayRef<KernelPlan>() : ArrayRef(kernel.alternatives))
    add(directive, line, alternativeText(alternative.simt));
  for (const CountedLoop &loop : facts.nest.loops) {
    if (hasTag(loop.counter, tags::recheck) ||
        none_of(top, [&](const CountedLoop *each) { return each->encloses(&loop); }))
      continue;
    add(directive, line,
        formatv("{0,2}, {1}", loop.location.line, scheduleText(directive, schedule, loop)));
    SetVector<std::string, std::vector<std::string>, std::set<std::string>> reductions;
    for (const Carried &carried : variant.of(loop).carried)
      if (carried.kind == Carried::Kind::Reduced && schedule.of(loop).leadsBand) {
        const std::string name = variableName(*carried.phi);
        reductions.insert(formatv("    Generating {0}reduction({1}:{2})",
                                  isDeclared(region, loop, name) ? "" : "implicit ",
                                  spellingOf(carried.fold.value_or(Fold::Add), directive.language),
                                  name));
      }
    for (const CallInst *call : loop.arrayReductions) {
      const ArrayReduction &array = region.tables.arrayReductions[numberOf(*call)];
      reductions.insert(formatv("    Generating reduction({0}:{1})",
                                spellingOf(array.parts.front().fold, directive.language),
                                array.name));
    }
    for (const std::string &text : reductions)
      add(directive, line, text);
  }
}

void Report::addRegion(Facts &facts, const Plan &plan, ArrayRef<ImplicitData> implicit) {
  if (!listing)
    return;
  const Region &region = facts.nest.region;
  const Directive &directive = region.directive();
  const unsigned line = directive.location.line;
  addDirective(directive);
  for (const ImplicitData &data : implicit)
    add(directive, line, implicitText(facts, data));

  SetVector<const Capture *> copied;
  for (const CallInst *result : operationsIn(*region.function, Operation::Result))
    copied.insert(region.inputs[numberOf(*result)].capture);
  for (const Capture *capture : copied)
    if (!capture->clause && !capture->enclosing)
      add(directive, line, "Generating implicit copy(" + capture->variable.name + ")" + ifAbsent);
  std::set<std::string> tested;
  for (const auto &[first, second] : plan.apart)
    tested.insert({first->name, second->name});
  if (!tested.empty())
    add(directive, line, "Generating run-time test for overlap of " + join(tested, ","));

  if (!plan.tests.empty())
    add(directive, line, "Generating run-time test of subscripts");
  for (const Remark &remark : plan.remarks)
    add(directive, remark.line, remark.text);
  addLoops(plan.best);
  for (const KernelPlan &kernel : plan.best.kernels) {
    if (targets & (GW_TARGET_GPU | GW_TARGET_EMU))
      addKernel(plan.best, kernel, false, targets & GW_TARGET_GPU ? "NVIDIA GPU" : "emulator");
    if (targets & GW_TARGET_MULTICORE)
      addKernel(plan.best, kernel, true, "Multicore");
  }
}

void Report::addScalarTest(const Directive &directive, ArrayRef<const Capture *> scalars) {
  add(directive, directive.location.line,
      "Generating run-time test for aliases of " +
          join(map_range(scalars, [](const Capture *each) { return each->variable.name; }), ","));
}

} // namespace gangway
