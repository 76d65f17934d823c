#include "analysis/Dependence.h"

#include "nest/Operations.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

/// Whether both addresses are linear in the counters of `loop` and those inside it.
bool areLinear(Facts &facts, const Access &first, const Access &second, const CountedLoop &loop,
               Assume assume) {
  const auto isFixed = [&](Value *value) { return facts.memory.isInvariant(value, loop, assume); };
  const auto isLinear = [&](const Access &access) {
    Polynomial rest = *access.offset;
    for (const CountedLoop *each = access.loop; each != loop.parent; each = each->parent) {
      if (!rest.coefficient(each->counter).allAtoms(isFixed))
        return false;
      rest = rest.without(each->counter);
    }
    return rest.allAtoms(isFixed);
  };
  return first.object == second.object && first.offset && second.offset &&
         isFixed(first.object->root) && isLinear(first) && isLinear(second);
}

void explainArray(const std::string &name, unsigned line, unsigned otherLine, bool bothWrite,
                  Verdict &verdict) {
  verdict.reason = formatv("Loop carried dependence of {0} prevents parallelization", name);
  verdict.advice =
      formatv("What one iteration writes at line {0}, another {1} at line {2}; {3}", line,
              bothWrite ? "writes" : "reads", otherLine,
              bothWrite ? "if " + name + " is a temporary, name it in a 'private' clause"
                        : "read from a second array, or use 'private' or 'reduction'");
}

void explain(const Access &write, const Access &other, bool linear, Verdict &verdict) {
  const unsigned line = locationOf(*write.at).line;
  for (const Access *each : {&write, &other})
    if (auto *call = dyn_cast<CallBase>(each->at);
        call && !isa<IntrinsicInst>(call) && !isOperation(call, Operation::ArrayReduction)) {
      verdict.reason = "Call with unknown effects prevents parallelization";
      verdict.advice = formatv("The call is at line {0}; if the iterations are independent, say "
                               "so with 'loop independent'",
                               locationOf(*call).line);
      return;
    }
  const std::string &name = write.object->name;
  const unsigned otherLine = locationOf(*other.at).line;
  if (linear) {
    explainArray(name, line, otherLine, other.writes, verdict);
    return;
  }
  verdict.reason = formatv("Complex loop carried dependence of {0} prevents parallelization",
                           name == other.object->name ? name : name + "," + other.object->name);
  verdict.advice = formatv("What one iteration writes at line {0}, another may {1} at line {2}; if "
                           "that cannot happen, say so with 'loop independent'",
                           line, other.writes ? "write" : "read", otherLine);
}

/// The line of something that reads `phi`, in the loop or after it.
unsigned lineOfUse(const PHINode &phi, const CountedLoop &loop, bool inside) {
  for (const User *user : phi.users())
    if (const DebugLoc &at = cast<Instruction>(user)->getDebugLoc();
        loop.defines(user) == inside && at && at.getLine())
      return locationOf(*cast<Instruction>(user)).line;
  return loop.location.line;
}

bool judgeScalars(const Facts &facts, const CountedLoop &loop, Verdict &verdict) {
  for (const Carried &carried : verdict.carried) {
    const bool declared =
        facts.nest.isDeclaredIndependent(loop) && !facts.races(loop, variableName(*carried.phi));
    if (hasTag(carried.phi, tags::forwarded) && !carried.exact) {
      const auto *value = dyn_cast<Instruction>(loop.next(carried.phi));
      explainArray(variableName(*carried.phi), value ? locationOf(*value).line : loop.location.line,
                   lineOfUse(*carried.phi, loop, true), false, verdict);
      return false;
    }
    if (carried.kind == Carried::Kind::Reduced && !carried.exact) {
      const std::string name = variableName(*carried.phi);
      verdict.reason = formatv("With a NaN, {0} would depend on the order of the steps at line {1}",
                               name, lineOfUse(*carried.phi, loop, true));
      verdict.advice = formatv("Name {0} in a 'reduction' clause, or use fmax or fmin", name);
      return false;
    }
    if (carried.kind == Carried::Kind::Dependent ||
        (carried.kind == Carried::Kind::Temporary && !declared)) {
      const std::string name = variableName(*carried.phi);
      verdict.reason = formatv("Loop carried scalar dependence for {0} at line {1}", name,
                               lineOfUse(*carried.phi, loop, true));
      verdict.advice = formatv("{0} is read before the iteration has set it; set it first, or "
                               "compute it from the loop variable",
                               name);
      return false;
    }
    if (!carried.exact && !declared) {
      const std::string name = variableName(*carried.phi);
      verdict.reason = formatv("Scalar last value needed after loop for {0} at line {1}", name,
                               lineOfUse(*carried.phi, loop, false));
      verdict.advice = formatv("If that value is not needed, name {0} in a 'private' clause", name);
      return false;
    }
  }
  return true;
}

/// Leaves out each load or store that is like an earlier one in its block.
std::vector<const Access *> withoutRepeats(ArrayRef<const Access *> accesses) {
  const auto likenessOf = [](const Access &access) {
    return std::tuple(access.at->getParent(), conflictKeyOf(access), access.offset->terms());
  };
  std::set<decltype(likenessOf(Access()))> seen;
  std::vector<const Access *> distinct;
  for (const Access *access : accesses)
    if (!access->offset || access->atomic || seen.insert(likenessOf(*access)).second)
      distinct.push_back(access);
  return distinct;
}

/// Whether an atomic access reads, and whether it writes. Iterations that are not declared
/// independent may race with their like, but one that reads what another writes expects its order.
std::pair<bool, bool> atomicKindOf(const Access &access) {
  // An update that has no instruction starts with a load, and ends with an exchange.
  const auto *load = dyn_cast<LoadInst>(access.at);
  const bool startsUpdate =
      load && any_of(load->getPointerOperand()->users(), IsaPred<AtomicCmpXchgInst>);
  return {access.reads, access.writes || startsUpdate};
}

/// Of an atomic update that may trade places with others of the same operation, but for rounding.
std::optional<AtomicRMWInst::BinOp> commutingOperationOf(const Access &access) {
  const auto *update = dyn_cast<AtomicRMWInst>(access.at);
  if (!update || !update->use_empty())
    return std::nullopt;
  switch (update->getOperation()) {
  case AtomicRMWInst::Xchg: return std::nullopt;
  case AtomicRMWInst::Sub: return AtomicRMWInst::Add;
  case AtomicRMWInst::FSub: return AtomicRMWInst::FAdd;
  default: return update->getOperation();
  }
}

} // namespace

Verdict judge(Facts &facts, const CountedLoop &loop, Assume assume) {
  Verdict verdict;
  for (PHINode *phi : loop.carried())
    verdict.carried.push_back(classify(facts.nest, loop, phi));
  if (facts.nest.region.rules.isSequential || hasTag(loop.counter, tags::recheck) ||
      (loop.directive ? loop.directive->clauses.order == LoopClauses::Order::Seq
                      : !facts.nest.region.rules.findsLoops))
    return verdict;
  if (!judgeScalars(facts, loop, verdict))
    return verdict;

  std::vector<const Access *> accesses = sharedAccesses(facts, loop);
  // A call with unknown effects explains more than the temporaries that it is passed.
  if (const auto call = find_if(accesses, [](auto *each) { return !each->object->root; });
      call != accesses.end())
    std::rotate(accesses.begin(), call, call + 1);
  for (const Access *access : accesses)
    if (access->writes &&
        hasTag(access->object->root ? access->object->root : access->at, tags::reducedScalar)) {
      verdict.reason = "The address of the reduction variable " + access->object->name + " is kept";
      verdict.advice = "Use the variable only in reduction statements";
      return verdict;
    }
  const Iterations different{loop, Iterations::Order::Different};
  if (const auto found =
          findDependence(facts, inDoubt(facts, loop, accesses), different, assume, verdict.tests)) {
    const auto [write, other] = *found;
    explain(*write, *other, areLinear(facts, *write, *other, loop, assume), verdict);
    return verdict;
  }
  verdict.parallel = true;
  return verdict;
}

std::vector<const Access *> sharedAccesses(const Facts &facts, const CountedLoop &loop) {
  std::vector<const Access *> accesses = facts.memory.in(loop);
  erase_if(accesses, [&](const Access *access) {
    return access->object->kind == Object::Kind::Private && loop.encloses(access->object->scope);
  });
  return accesses;
}

std::vector<const Access *> inDoubt(const Facts &facts, const CountedLoop &loop,
                                    std::vector<const Access *> accesses) {
  if (facts.nest.isDeclaredIndependent(loop))
    erase_if(accesses, [&](const Access *each) { return !facts.races(loop, each->object->name); });
  return accesses;
}

std::optional<std::pair<const Access *, const Access *>>
findDependence(Facts &facts, ArrayRef<const Access *> accesses, const Iterations &iterations,
               Assume assume, Tests &tests) {
  const bool keepsOrder = facts.nest.region.rules.isGangRedundant && !iterations.loop.directive;
  // What frees the order of a loop's atomics does not free that of a loop around it.
  const bool crossesPasses = &iterations.scope != &iterations.loop;
  const auto mayBeReordered = [&](const Access &first, const Access &second) {
    if (!keepsOrder && !crossesPasses)
      return first.atomic && second.atomic &&
             (facts.nest.isDeclaredIndependent(iterations.loop) ||
              atomicKindOf(first) == atomicKindOf(second));
    const std::optional<AtomicRMWInst::BinOp> operation = commutingOperationOf(first);
    return operation && operation == commutingOperationOf(second) &&
           first.at->getType() == second.at->getType() &&
           (!keepsOrder || first.at->getType()->isIntegerTy());
  };
  Tests needed;
  DependenceTest test(facts, iterations, assume, needed);
  const std::vector<const Access *> distinct = withoutRepeats(accesses);
  for (const auto [index, first] : enumerate(distinct))
    for (const Access *second : drop_begin(distinct, index))
      if (!mayBeReordered(*first, *second) && !test.areApart(*first, *second))
        return first->writes ? std::pair(first, second) : std::pair(second, first);
  addTests(tests, needed);
  return std::nullopt;
}

} // namespace gangway
