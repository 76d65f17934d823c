#include "lower/Directives.h"

#include "abi/gangway_abi.h"
#include "analysis/Temporaries.h"
#include "lower/Bounds.h"
#include "lower/Captures.h"
#include "lower/CopiedGlobals.h"
#include "lower/DataDirectives.h"
#include "lower/DebugVariables.h"
#include "lower/Launch.h"
#include "lower/Limits.h"
#include "lower/Outline.h"
#include "lower/Privatize.h"
#include "lower/UnsetData.h"
#include "markers/Annotations.h"
#include "nest/Operations.h"
#include "nest/Raise.h"
#include "plan/Report.h"
#include "plan/Warnings.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gangway {
namespace {

using Kind = Directive::Kind;

bool isLoop(const Marker &marker) { return marker.directive.kind == Kind::Loop; }
bool saysSeq(const Marker &loop) { return loop.directive.loop.order == LoopClauses::Order::Seq; }

/// For each marker, those whose bodies hold it, the innermost last.
std::vector<std::vector<Marker *>> findNesting(std::vector<Marker> &markers) {
  std::vector<std::vector<Marker *>> around(markers.size());
  for (Marker &outer : markers)
    if (outer.directive.hasBody()) {
      const Blocks body = isolateBody(outer);
      for (const auto [inner, list] : zip_equal(markers, around))
        if (body.contains(inner.call->getParent()))
          list.push_back(&outer);
    }
  return around;
}

class Lowering {
public:
  Lowering(Module &module, const LowerOptions &options, Diagnostics &diagnostics)
      : module(module), options(options), diagnostics(diagnostics),
        report(options.info, options.targets) {}

  void run() {
    const SmallVector<Function *> functions(make_pointer_range(module));
    // A routine's loops are inlined into constructs first, and only then made serial.
    for (Function *function : functions) {
      if (routineOf(*function))
        report.addRoutine(*function);
      lowerConstructs(*function);
    }
    for (const auto &[function, source] : inlineSources)
      if (source && source != function)
        source->eraseFromParent();
    for (Function *function : functions) {
      for (Marker &marker : readMarkers(*function))
        if (isLoop(marker))
          prepareSerialLoop(marker, tables, diagnostics);
      eraseAliases(*function);
    }
    eraseOperationDeclarations(module);
    for (Function &function : make_early_inc_range(module))
      if (function.getName().starts_with(markerPrefix) && function.use_empty())
        function.eraseFromParent();
  }

private:
  Function *inlineSourceOf(Function &callee) {
    if (const auto *found = inlineSources.find(&callee); found != inlineSources.end())
      return found->second;
    Function *source = makeInlineSource(callee);
    if (source && !routineOf(callee))
      report.addRoutine(callee);
    return inlineSources[&callee] = source;
  }

  Function *makeInlineSource(Function &callee) {
    const std::optional<Routine> routine = routineOf(callee);
    if (callee.isDeclaration() || callee.isVarArg() || callee.isInterposable() ||
        (routine && !routine->bind.empty()) || lowered.contains(&callee))
      return nullptr;
    const std::vector<Marker> markers = readMarkers(callee);
    if (markers.empty())
      return &callee;
    if (!all_of(markers, isLoop))
      return nullptr;
    ValueToValueMapTy map;
    Function *copy = CloneFunction(&callee, map);
    for (Marker &marker : readMarkers(*copy))
      prepareLoop(marker, &callee, saysSeq(marker), tables, diagnostics);
    return copy;
  }

  /// Notes what a loop means for the variables of its construct.
  static void noteLoop(const Marker &loop, bool outermost, Surroundings &surroundings) {
    for (const Clause &clause : loop.directive.clauses) {
      const Variable *variable = loop.variableOf(clause);
      if (variable && clause.kind == Clause::Kind::Index)
        surroundings.indices.push_back(loop[variable->address]);
      else if (variable && clause.kind == Clause::Kind::Reduction && outermost && !clause.member)
        surroundings.reduced.push_back(loop[variable->address]);
    }
  }

  void shareCopies(const Marker &marker) {
    // A construct's own copy of a reduced scalar is what its callees get, too.
    const auto isReducedApart = [&](const Clause &clause) {
      return isLoop(marker) ? marker.directive.loop.order != LoopClauses::Order::Seq
                            : !isScalarReduction(marker, clause);
    };
    std::vector<const Variable *> copied;
    for (const Clause &clause : marker.directive.clauses)
      if (const Variable *variable = marker.variableOf(clause);
          variable && !clause.member &&
          (clause.kind == Clause::Kind::Private ||
           (clause.kind == Clause::Kind::Reduction && isReducedApart(clause))))
        copied.push_back(variable);
    shareCopiesWithRoutines(
        marker, copied, [&](Function &callee) { return inlineSourceOf(callee); }, diagnostics);
  }

  void lowerConstructs(Function &function) {
    std::vector<Marker> markers = readMarkers(function);
    const bool isMain = function.getName() == "main" || function.getName() == "_QQmain";
    if (markers.empty() || (all_of(markers, isLoop) && !isMain))
      return;
    if (!all_of(markers, [&](Marker &each) { return checkLimits(each.directive, diagnostics); }))
      return;
    lowered.insert(&function);
    const std::vector<std::vector<Marker *>> around = findNesting(markers);
    for (Marker &marker : markers)
      if (marker.directive.kind == Kind::HostData)
        lowerHostData(marker, diagnostics);

    MapVector<Marker *, Surroundings> constructs;
    for (const auto [marker, outer] : zip_equal(markers, around)) {
      const auto compute = find_if(outer, [](Marker *each) { return each->directive.isCompute(); });
      if (compute != outer.end() && !isLoop(marker)) {
        diagnostics.unsupported(marker.directive.location,
                                "this directive inside a compute construct");
        return;
      }
      if (compute != outer.end()) {
        noteLoop(marker, *compute == outer.back(), constructs[*compute]);
        // An iteration of a parallel loop has no use for the old value of an inner loop's variable.
        const bool keepsIndex =
            saysSeq(marker) && (options.legacy || any_of(outer, [](const Marker *each) {
                                  return isLoop(*each) && !saysSeq(*each);
                                }));
        if ((*compute)->directive.kind == Kind::Serial)
          marker.directive.loop.order = LoopClauses::Order::Seq;
        shareCopies(marker);
        prepareLoop(marker, nullptr, keepsIndex, tables, diagnostics);
      } else if (marker.directive.isCompute()) {
        copy_if(outer, std::back_inserter(constructs[&marker].dataRegions),
                [](Marker *each) { return each->directive.kind == Kind::Data; });
        shareCopies(marker);
        prepareConstruct(marker, tables, diagnostics);
      } else if (isLoop(marker) && (isMain || !outer.empty()) &&
                 none_of(outer, [](Marker *each) { return isLoop(*each); })) {
        diagnostics.warning(marker.directive.location,
                            "this loop is in no compute construct, so it runs on the host, in "
                            "order; write 'parallel loop' or 'kernels loop'");
      }
    }
    for (auto &[marker, surroundings] : constructs) {
      const Blocks body = isolateBody(*marker);
      for (const Variable &variable : marker->directive.variables)
        surroundings.uses.push_back(variable.kind == Variable::Kind::Descriptor
                                        ? ScalarUse()
                                        : scalarUseOf(*marker, body, variable, markers));
    }
    UnsetData unset(markers);
    for (auto &[marker, surroundings] : constructs)
      lowerCompute(*marker, surroundings, unset);
    for (Marker &marker : markers)
      if (marker.call && !isLoop(marker)) {
        report.addDirective(marker.directive);
        lowerDataDirective(marker);
      }
    EliminateUnreachableBlocks(function);
  }

  void planRegion(Region &region, Directive::Default byDefault, Diagnostics &messages,
                  PlannedRegion &planned) {
    bindCaptures(region, options, messages);
    if (options.checksBounds)
      checkSections(region);
    raise(region,
          [&](LoadInst &load, const Loop &loop) { return isPlainlyUnchanged(region, load, loop); });
    if (byDefault != Directive::Default::Present)
      checkDeclaredSizes(region);
    const Nest &nest = planned.nest.emplace(region, *region.function);
    if (const CallInst *reduction = nest.uncountedReduction)
      messages.unsupported(
          locationOf(*reduction),
          "an array reduction on a loop with an early exit or no fixed count of iterations");
    replaceHeapTemporaries(nest);
    if (options.printAfter == "raise" || options.printAfter == "all")
      errs() << "; after raise\n" << *region.function;
    Versions &versions = planned.versions.emplace(nest, options.safePointers);
    if (options.printAfter == "rewrite" || options.printAfter == "all")
      errs() << "; after rewrite\n" << versions.best().facts.nest.function;
    Facts &facts = versions.original().facts;
    for (const Access &access : facts.memory.accesses)
      if (const Object &object = *access.object;
          object.escapes && object.scope && !object.scope->encloses(access.loop))
        messages.unsupported(locationOf(*access.at),
                             "keeping the address of the private variable '" + object.name +
                                 "' outside its loop");
    planned.plan = makePlan(versions);
    planned.implicit = planData(facts, byDefault, messages);
  }

  /// Plans the copy of a region in which scalars stay in memory. The first has given the warnings.
  void planFallback(Region &region, Directive::Default byDefault, PlannedRegion &planned) {
    Diagnostics quiet = diagnostics;
    quiet.hideWarnings();
    planRegion(region, byDefault, quiet, planned);
    if (quiet.errorCount() > diagnostics.errorCount())
      diagnostics.unsupported(region.directive().location,
                              "this construct, where a pointer may lead to one of its scalars,");
    // Where the host can follow every access, this runs only if captures do overlap.
    Plan &plan = planned.plan;
    if (plan.fallback && all_of(planned.facts().memory.objects, [](const Object &each) {
          return each.kind != Object::Kind::Indirect;
        }))
      plan.best = *std::exchange(plan.fallback, std::nullopt);
    plan.best.isFallback = true;
  }

  void lowerCompute(Marker &marker, const Surroundings &surroundings, UnsetData &unset) {
    const unsigned errors = diagnostics.errorCount();
    Region region(marker, tables);
    region.findsLoops = options.findsLoops || marker.directive.kind != Kind::Parallel;
    region.isChecked = options.checksCopies;
    region.isStepped =
        (options.targets & GW_TARGET_EMU) && fullyDescribed(*marker.call->getFunction());
    listCaptures(region, surroundings);
    outline(region, [&](Function &callee) { return inlineSourceOf(callee); }, diagnostics);
    if (diagnostics.errorCount() == errors && checkLimits(region, diagnostics)) {
      const Directive::Default byDefault = defaultOf(marker, surroundings);
      completeCaptures(region);
      const std::unique_ptr<Region> spare = copyForAliases(region);
      const scope_exit eraseSpare([&] { spare->function->eraseFromParent(); });
      PlannedRegion usual;
      planRegion(region, byDefault, diagnostics, usual);
      warnAboutLoops(usual.versions->original(), usual.plan, diagnostics);
      unset.copyInWhatIsRead(usual.facts(), diagnostics);
      report.addRegion(usual.facts(), usual.plan, usual.implicit);
      report.addRepeatedCopies(region, usual.implicit, diagnostics);

      const ScalarAliases aliases(usual.facts());
      PlannedRegion inMemory;
      if (diagnostics.errorCount() == errors && !aliases.scalars.empty()) {
        report.addScalarTest(marker.directive, aliases.scalars);
        aliases.keepInMemory(*spare);
        planFallback(*spare, byDefault, inMemory);
      }
      if (diagnostics.errorCount() == errors)
        emitLaunches(usual, aliases, inMemory, options);
    }
    region.function->eraseFromParent();
    marker.erase();
  }

  Module &module;
  const LowerOptions &options;
  Diagnostics &diagnostics;
  Report report;
  DirectiveTables tables;
  MapVector<Function *, Function *> inlineSources;
  SmallPtrSet<const Function *, 8> lowered;
};

} // namespace

void lowerDirectives(Module &module, const LowerOptions &options, Diagnostics &diagnostics) {
  Lowering(module, options, diagnostics).run();
}

} // namespace gangway
