#include "plan/Partition.h"

#include "analysis/GangLoops.h"
#include "analysis/Temporaries.h"
#include "nest/Operations.h"
#include "plan/Gangs.h"
#include "plan/Split.h"

using namespace llvm;

namespace gangway {
namespace {

using Gangs = KernelPlan::Gangs;

class Partitioner {
public:
  Partitioner(Facts &facts, Variant &variant)
      : facts(facts), nest(facts.nest), region(nest.region), variant(variant) {}

  void run(bool keepsIterations) {
    if (variant.isOneGang) {
      makeOneKernel(false);
      return;
    }
    const bool hasGangs = region.rules.isGangRedundant;
    const bool unsized = hasUnsizedMemory();
    const bool tells = hasGangs && tellsGangsApart();
    const bool writesPrivates = hasGangs && gangLoopsWritePrivates();
    const bool needsOne = unsized || writesPrivates || !nest.arrayReductions.empty();
    const bool canBeRedundant = hasGangs && !facts.gangsRace && !unsized &&
                                none_of(facts.memory.objects, isSharedTemporary) &&
                                nest.uncounted.empty() && !callOfGangRoutine(facts) &&
                                findGangResults(tells);
    if (canBeRedundant && (tells || needsOne || savesLaunches(keepsIterations))) {
      makeOneKernel(true);
      keepGangState(tells, writesPrivates);
      return;
    }
    variant.gangResults.clear();
    if (needsOne)
      makeOneKernel(false);
    else
      split(facts, variant);
  }

private:
  /// Whether splitting would share out the outermost loop `top` among all gangs.
  bool getsOwnKernel(const CountedLoop &top) const {
    return top.unconditional && variant.of(top).parallel &&
           (!hasGangLoopInside(top) || nest.isDeclaredIndependent(top));
  }

  /// The scalars whose whole course through the region is one reduction. With `flags`, so is that
  /// of a copied scalar which is only ever assigned.
  std::vector<std::pair<GangResult, Web>> reducedResults(bool flags = false) const {
    std::vector<std::pair<GangResult, Web>> found;
    Function &function = nest.function;
    for (CallInst *result : operationsIn(function, Operation::Result))
      for (CallInst *first : operationsIn(function, Operation::Input)) {
        if (numberOf(*first) != numberOf(*result))
          continue;
        std::optional<Web> web = findWeb(first, result->getArgOperand(1), nullptr);
        if (!web && flags &&
            nest.region.inputOf(first)->capture->sharing == Capture::Sharing::Shared)
          web = findAssignments(first, result->getArgOperand(1));
        if (web)
          found.emplace_back(GangResult{first, result, web->fold}, std::move(*web));
      }
    return found;
  }

  bool isInGangLoop(const Instruction *instruction) const {
    return gangLoopAround(nest, nest.loopOf(instruction->getParent())) != nullptr;
  }

  bool isDeclaredOnConstruct(const GangResult &result) const {
    return nest.region.inputOf(result.first)->capture->reduction.has_value();
  }

  bool anyGangLoop(function_ref<bool(const CountedLoop &)> holds) const {
    return any_of(nest.loops,
                  [&](const CountedLoop &loop) { return asksForGangs(nest, loop) && holds(loop); });
  }

  /// With num_gangs, a program can count its gangs, and know what each has in its variables.
  bool tellsGangsApart() const {
    if (region.numGangs.empty())
      return false;
    const auto hasState = [&](const CountedLoop &loop) {
      return any_of(variant.of(loop).carried,
                    [&](const Carried &each) { return isGangState(facts, loop, each); });
    };
    return region.numGangs.size() > 1 || hasEffectsOfEachGang(facts) || anyGangLoop(hasState) ||
           any_of(reducedResults(), [&](const auto &each) {
             return isDeclaredOnConstruct(each.first) &&
                    !all_of(each.second.operations, [&](auto *at) { return isInGangLoop(at); });
           });
  }

  bool gangLoopsWritePrivates() const {
    return anyGangLoop([&](const CountedLoop &loop) {
      return (variant.of(loop).parallel || !facts.gangsRace) && writesOuterPrivate(facts, loop);
    });
  }

  /// Whether gang loops lie within other code, and one kernel can run them all.
  bool savesLaunches(bool keepsIterations) {
    const bool areNested = anyGangLoop([&](const CountedLoop &loop) {
      const CountedLoop *top = &loop;
      while (top->parent)
        top = top->parent;
      return !getsOwnKernel(*top);
    });
    Tests tests;
    const Communication found =
        areNested ? communicationOf(facts, variant.assume, tests) : Communication::Any;
    if (found == Communication::Any || (found == Communication::SameIteration && !keepsIterations))
      return false;
    variant.needsSameGangs = found == Communication::SameIteration;
    variant.tests = std::move(tests);
    return true;
  }

  bool isGangResult(const Carried &carried) const { return reduced.contains(carried.phi); }

  /// Whether the gangs may add up the array reductions of `loop` as the kernel ends.
  bool canReduceArraysLast(const CountedLoop &loop) const {
    return !loop.parent && loop.unconditional && all_of(loop.arrayReductions, [&](CallInst *call) {
      return all_of(facts.memory.of(call), [&](const Access *own) {
        return own->object->capture && none_of(facts.memory.accesses, [&](const Access &other) {
                 return &other != own && facts.memory.conflict(*own, other, variant.assume);
               });
      });
    });
  }

  /// Whether all that gang loops carry can wait for the end of the kernel, or `tells` and it is
  /// each gang's own.
  bool findGangResults(bool tells) {
    for (const auto &[result, web] : reducedResults(tells))
      if (isDeclaredOnConstruct(result) ||
          any_of(web.operations, [&](auto *at) { return isInGangLoop(at); })) {
        variant.gangResults.push_back(result);
        reduced.insert_range(web.members);
      }
    return !anyGangLoop([&](const CountedLoop &loop) {
      const Verdict &verdict = variant.of(loop);
      const auto isDependent = [](const Carried &each) {
        return each.kind == Carried::Kind::Dependent;
      };
      return (!loop.arrayReductions.empty() && !(tells && canReduceArraysLast(loop))) ||
             (!verdict.parallel && none_of(verdict.carried, isDependent)) ||
             any_of(verdict.carried, [&](const Carried &each) {
               if (isDependent(each))
                 return !isGangState(facts, loop, each);
               return each.fold && !isGangResult(each) &&
                      !(tells && canStayInGang(facts, loop, each));
             });
    });
  }

  /// Marks the gang loops whose iterations each gang must take in their order.
  void keepGangState(bool tells, bool writesPrivates) {
    variant.gangsKeepState = writesPrivates || tells;
    for (const CountedLoop &loop : nest.loops) {
      if (!tells || !asksForGangs(nest, loop) ||
          none_of(variant.of(loop).carried, [&](const Carried &each) {
            return each.kind != Carried::Kind::Reduced &&
                   (each.fold || isGangState(facts, loop, each));
          }))
        continue;
      for (const CountedLoop *each : collapsedWith(loop)) {
        Verdict &verdict = variant.verdicts.at(each);
        verdict.perGang = true;
        verdict.reason = verdict.advice = "";
      }
    }
  }

  /// Memory whose size only the device knows is on the stack of the one thread that uses it.
  bool hasUnsizedMemory() const {
    return any_of(facts.memory.objects, [&](const Object &object) {
      auto *variable = dyn_cast_or_null<AllocaInst>(object.root);
      return variable && !nest.loopOf(variable->getParent()) &&
             !facts.host.has(variable->getArraySize());
    });
  }

  void makeOneKernel(bool redundant) {
    KernelPlan &kernel = variant.kernels.emplace_back();
    kernel.location = region.construct.location;
    append_range(kernel.items, make_pointer_range(nest.body));
    variant.gangsHaveCopies = true;
    if (redundant)
      kernel.gangs = Gangs::Redundant;
    variant.steps.push_back({.kernel = 0});
  }

  Facts &facts;
  const Nest &nest;
  const Region &region;
  Variant &variant;
  SmallPtrSet<const Value *, 8> reduced; ///< The values of the gang results.
};

} // namespace

void partition(Facts &facts, Variant &variant, bool keepsIterations) {
  Partitioner(facts, variant).run(keepsIterations);
}

bool isGangLoop(const Facts &facts, const KernelPlan &kernel, const CountedLoop &loop) {
  return kernel.gangs == Gangs::Redundant ? asksForGangs(facts.nest, loop) : &loop == kernel.shared;
}

bool gangsAreOnlyALimit(const Facts &facts, const KernelPlan &kernel) {
  const std::vector<Value *> &given = facts.nest.region.numGangs;
  return kernel.gangs == Gangs::Sharing && given.size() == 1 && !isa<Constant>(given.front());
}

bool isDealtInChunks(const Facts &facts, const Variant &variant, const CountedLoop &loop) {
  if (!variant.gangsKeepState || loop.chunk)
    return variant.gangsKeepState;
  // With no `static`, programs still expect as many iterations as gangs to go one to each.
  const LoopClauses &clauses = loop.directive->clauses;
  return !facts.nest.region.numGangs.empty() && clauses.gang && !clauses.worker &&
         !clauses.vector &&
         (any_of(variant.verdicts, [](const auto &each) { return each.second.perGang; }) ||
          any_of(facts.memory.in(loop), [&](const Access *access) {
            return access->object->kind == Object::Kind::Private && !access->object->perThread &&
                   !loop.encloses(access->object->scope);
          }));
}

} // namespace gangway
