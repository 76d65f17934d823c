#include "plan/Partition.h"

#include "markers/Annotations.h"
#include "nest/Operations.h"
#include "plan/Split.h"

using namespace llvm;

namespace gangway {
namespace {

using Gangs = KernelPlan::Gangs;

bool saysGang(const CountedLoop &loop) {
  return loop.directive && loop.directive->clauses.gang && loop.place == 0;
}

bool hasGangLoopInside(const CountedLoop &loop) {
  return any_of(loop.children, [](const CountedLoop *child) {
    return saysGang(*child) || hasGangLoopInside(*child);
  });
}

/// Whether the standard shares `loop` out among the gangs of a `parallel` construct.
bool asksForGangs(const Nest &nest, const CountedLoop &loop) {
  if (!loop.directive || loop.place > 0 || !nest.isDeclaredIndependent(loop))
    return false;
  const LoopClauses &clauses = loop.directive->clauses;
  if (clauses.gang)
    return true;
  for (const CountedLoop *outer = loop.parent; outer; outer = outer->parent)
    if (nest.isDeclaredIndependent(*outer))
      return false;
  return !clauses.worker && !clauses.vector && !hasGangLoopInside(loop);
}

class Partitioner {
public:
  Partitioner(Facts &facts, Variant &variant)
      : facts(facts), nest(facts.nest), directive(nest.region.directive()), variant(variant) {}

  void run() {
    const bool redundant = directive.kind == Directive::Kind::Parallel && needsRedundantGangs();
    const bool unsized = hasUnsizedMemory();
    if (redundant && !unsized && findGangResults() && nest.uncounted.empty() && !callsGangRoutine())
      makeOneKernel(true);
    else if (unsized || !nest.arrayReductions.empty() || (redundant && gangLoopsWritePrivates()))
      makeOneKernel(false);
    else
      split(facts, variant);
    if (variant.kernels.empty() || variant.kernels.front().gangs != Gangs::Redundant)
      variant.gangResults.clear();
  }

private:
  /// Whether splitting would share out the outermost loop `top` among all gangs.
  bool getsOwnKernel(const CountedLoop &top) const {
    return top.unconditional && variant.of(top).parallel &&
           (!hasGangLoopInside(top) || nest.isDeclaredIndependent(top));
  }

  /// The scalars whose whole course through the region is one reduction.
  std::vector<std::pair<GangResult, Web>> reducedResults() const {
    std::vector<std::pair<GangResult, Web>> found;
    Function &function = nest.function;
    for (CallInst *result : operationsIn(function, Operation::Result))
      for (CallInst *first : operationsIn(function, Operation::Input)) {
        if (numberOf(*first) != numberOf(*result))
          continue;
        if (std::optional<Web> web = findWeb(first, result->getArgOperand(1), nullptr))
          found.emplace_back(GangResult{first, result, web->fold}, std::move(*web));
      }
    return found;
  }

  bool isInGangLoop(const Instruction *instruction) const {
    const CountedLoop *loop = nest.loopOf(instruction->getParent());
    while (loop && !asksForGangs(nest, *loop))
      loop = loop->parent;
    return loop != nullptr;
  }

  bool isDeclaredOnConstruct(const GangResult &result) const {
    return nest.region.inputOf(result.first)->capture->reduction.has_value();
  }

  /// With num_gangs, the user can count how often the code outside gang loops runs.
  bool canCountGangs() const {
    if (directive.numGangs.empty())
      return false;
    return directive.numGangs.size() > 1 ||
           any_of(facts.memory.accesses,
                  [&](const Access &each) {
                    return each.writes && each.object->kind != Object::Kind::Private &&
                           !isInGangLoop(each.at);
                  }) ||
           any_of(reducedResults(), [&](const auto &each) {
             return isDeclaredOnConstruct(each.first) &&
                    !all_of(each.second.operations, [&](auto *at) { return isInGangLoop(at); });
           });
  }

  bool gangLoopsWritePrivates() const {
    return any_of(nest.loops, [&](const CountedLoop &loop) {
      return asksForGangs(nest, loop) && writesOuterPrivate(facts, loop);
    });
  }

  bool needsRedundantGangs() const {
    for (const CountedLoop &loop : nest.loops) {
      if (!asksForGangs(nest, loop))
        continue;
      const CountedLoop *top = &loop;
      while (top->parent)
        top = top->parent;
      if (!getsOwnKernel(*top))
        return true;
    }
    return gangLoopsWritePrivates() || !nest.arrayReductions.empty() || canCountGangs();
  }

  /// Whether all that gang loops reduce can wait for the end of the kernel.
  bool findGangResults() {
    SmallPtrSet<const Value *, 8> covered;
    for (const auto &[result, web] : reducedResults())
      if (isDeclaredOnConstruct(result) ||
          any_of(web.operations, [&](auto *at) { return isInGangLoop(at); })) {
        variant.gangResults.push_back(result);
        covered.insert_range(web.members);
      }
    return all_of(nest.loops, [&](const CountedLoop &loop) {
      return !asksForGangs(nest, loop) ||
             (variant.of(loop).parallel && loop.arrayReductions.empty() &&
              all_of(variant.of(loop).carried, [&](const Carried &carried) {
                return !carried.fold || covered.contains(carried.phi);
              }));
    });
  }

  /// A gang routine from another file runs its loops in order, so one gang must call it.
  bool callsGangRoutine() const {
    return any_of(facts.memory.accesses, [](const Access &access) {
      const auto *call = dyn_cast<CallBase>(access.at);
      const std::optional<Routine> routine =
          call && call->getCalledFunction() ? routineOf(*call->getCalledFunction()) : std::nullopt;
      return routine && routine->level == Level::Gang;
    });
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
    kernel.location = directive.location;
    append_range(kernel.items, make_pointer_range(nest.body));
    variant.gangsHaveCopies = true;
    if (redundant)
      kernel.gangs = Gangs::Redundant;
    variant.steps.push_back({.kernel = 0});
  }

  Facts &facts;
  const Nest &nest;
  const Directive &directive;
  Variant &variant;
};

} // namespace

void partition(Facts &facts, Variant &variant) { Partitioner(facts, variant).run(); }

bool isGangLoop(const Facts &facts, const KernelPlan &kernel, const CountedLoop &loop) {
  return kernel.gangs == Gangs::Redundant ? asksForGangs(facts.nest, loop) : &loop == kernel.shared;
}

bool gangsAreOnlyALimit(const Facts &facts, const KernelPlan &kernel) {
  const Region &region = facts.nest.region;
  const std::vector<Operand> &given = region.directive().numGangs;
  return kernel.gangs == Gangs::Sharing && given.size() == 1 &&
         !isa<Constant>(region.marker[given.front()]);
}

bool writesOuterPrivate(const Facts &facts, const CountedLoop &loop) {
  return any_of(facts.memory.in(loop), [&](const Access *access) {
    const Object &object = *access->object;
    return access->writes && object.kind == Object::Kind::Private && !loop.encloses(object.scope) &&
           !object.perThread;
  });
}

} // namespace gangway
