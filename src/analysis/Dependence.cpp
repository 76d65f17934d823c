#include "analysis/Dependence.h"

#include "abi/OverlapSolver.h"
#include "nest/Operations.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

using Over = Meeting::Term::Over;

/// Few enough to keep sampled dimensions apart, and enough to show the reach of a stencil.
constexpr std::int64_t sampleTrips = 9;

bool isPrivateTo(const Object &object, const CountedLoop &loop) {
  return object.kind == Object::Kind::Private && loop.encloses(object.scope);
}

class Tester {
public:
  Tester(Facts &facts, const CountedLoop &loop, Assume assume)
      : facts(facts), loop(loop), assume(assume) {}

  /// None if either address is not linear in the counters.
  std::optional<Meeting> meetingOf(const Access &first, const Access &second) const {
    if (first.object != second.object || !first.offset || !second.offset ||
        !facts.memory.isInvariant(first.object->root, loop, assume))
      return std::nullopt;
    Meeting meeting;
    meeting.low = 1 - static_cast<std::int64_t>(first.bytes);
    meeting.high = static_cast<std::int64_t>(second.bytes) - 1;
    Polynomial one = *first.offset;
    Polynomial other = *second.offset;
    const auto addTerm = [&](const Polynomial &factor, const CountedLoop &over, Over kind) {
      if (!factor.isZero() || kind == Over::NonzeroDifference)
        meeting.terms.push_back({factor, &over, kind});
    };
    for (const CountedLoop &each : facts.nest.loops) {
      if (!each.encloses(first.loop) && !each.encloses(second.loop))
        continue;
      const Polynomial step = one.coefficient(each.counter);
      const Polynomial otherStep = other.coefficient(each.counter);
      one = one.without(each.counter);
      other = other.without(each.counter);
      if (!isInvariant(step) || !isInvariant(otherStep))
        return std::nullopt;
      if (!loop.encloses(&each)) {
        addTerm(step - otherStep, each, Over::Counter);
      } else if (step == otherStep) {
        addTerm(step, each, &each == &loop ? Over::NonzeroDifference : Over::Difference);
      } else {
        addTerm(step, each, Over::Counter);
        addTerm(Polynomial() - otherStep, each, Over::Counter);
      }
    }
    if (!isInvariant(one) || !isInvariant(other))
      return std::nullopt;
    meeting.distance = one - other;
    return meeting;
  }

  /// Solves with `unknownTrips` for each trip count that is not a constant.
  bool isPossible(const Meeting &meeting, std::int64_t unknownTrips) const {
    std::vector<gw_term> terms;
    for (const Meeting::Term &term : meeting.terms) {
      const std::int64_t last =
          std::min(facts.host.tripsOf(*term.loop).asConstant().value_or(unknownTrips),
                   OverlapSolver::largestIndex) -
          1;
      terms.push_back({facts.host.sample(term.factor), term.over == Over::Counter ? 0 : -last, last,
                       term.over == Over::NonzeroDifference});
    }
    const std::int64_t distance = facts.host.sample(meeting.distance);
    return OverlapSolver::mayOverlap(terms, meeting.low - distance, meeting.high - distance);
  }

  static bool isConstant(const Meeting &meeting) {
    return meeting.distance.asConstant() && all_of(meeting.terms, [](const Meeting::Term &term) {
             return term.factor.asConstant().has_value();
           });
  }

  bool isWorthTesting(const Meeting &meeting) const {
    return assume == Assume::Disjoint && facts.host.has(meeting.distance) &&
           all_of(meeting.terms,
                  [&](const Meeting::Term &term) {
                    return facts.host.has(term.factor) &&
                           (facts.host.canBoundTrips(*term.loop) || meeting.terms.size() == 1);
                  }) &&
           !isPossible(meeting, sampleTrips);
  }

  /// Records in `verdict` what keeps the two accesses apart, or that nothing does.
  bool separate(const Access &first, const Access &second, Verdict &verdict) const {
    const std::optional<Meeting> meeting = meetingOf(first, second);
    if (meeting && isConstant(*meeting) && !isPossible(*meeting, OverlapSolver::largestIndex))
      return true;
    if (meeting && isWorthTesting(*meeting)) {
      if (!is_contained(verdict.tests, *meeting))
        verdict.tests.push_back(*meeting);
      return true;
    }
    explain(first.writes ? first : second, first.writes ? second : first, meeting.has_value(),
            verdict);
    return false;
  }

private:
  bool isInvariant(const Polynomial &polynomial) const {
    return polynomial.allAtoms(
        [&](Value *atom) { return facts.memory.isInvariant(atom, loop, assume); });
  }

  static void explain(const Access &write, const Access &other, bool linear, Verdict &verdict) {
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
    const std::string names = name == other.object->name ? name : name + "," + other.object->name;
    verdict.reason = formatv("{0} carried dependence of {1} prevents parallelization",
                             linear ? "Loop" : "Complex loop", names);
    verdict.advice = formatv("What one iteration writes at line {0}, another {1}{2} at line {3}; ",
                             line, linear ? "" : "may ",
                             std::string(other.writes ? "write" : "read") + (linear ? "s" : ""),
                             locationOf(*other.at).line);
    if (!linear)
      verdict.advice += "if that cannot happen, say so with 'loop independent'";
    else if (other.writes)
      verdict.advice += "if " + name + " is a temporary, name it in a 'private' clause";
    else
      verdict.advice += "read from a second array, or use 'private' or 'reduction'";
  }

  Facts &facts;
  const CountedLoop &loop;
  Assume assume;
};

/// The line of something that reads `phi`, in the loop or after it.
unsigned lineOfUse(const PHINode &phi, const CountedLoop &loop, bool inside) {
  for (const User *user : phi.users())
    if (loop.defines(user) == inside && cast<Instruction>(user)->getDebugLoc())
      return locationOf(*cast<Instruction>(user)).line;
  return loop.location.line;
}

bool judgeScalars(const CountedLoop &loop, bool declared, Verdict &verdict) {
  for (const Carried &carried : verdict.carried) {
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

} // namespace

Verdict judge(Facts &facts, const CountedLoop &loop, Assume assume) {
  Verdict verdict;
  for (PHINode *phi : loop.carried())
    verdict.carried.push_back(classify(facts.nest, loop, phi));
  if (facts.nest.region.directive().kind == Directive::Kind::Serial ||
      (loop.directive && loop.directive->clauses.order == LoopClauses::Order::Seq))
    return verdict;
  const bool declared = facts.nest.isDeclaredIndependent(loop);
  if (!judgeScalars(loop, declared, verdict))
    return verdict;

  std::vector<const Access *> accesses = facts.memory.in(loop);
  erase_if(accesses, [&](const Access *access) { return isPrivateTo(*access->object, loop); });
  for (const Access *access : accesses)
    if (access->writes &&
        hasTag(access->object->root ? access->object->root : access->at, tags::reducedScalar)) {
      verdict.reason = "The address of the reduction variable " + access->object->name + " is kept";
      verdict.advice = "Use the variable only in reduction statements";
      return verdict;
    }
  const Tester tester(facts, loop, assume);
  for (size_t index = 0; index < accesses.size() && !declared; ++index)
    for (const Access *second : drop_begin(accesses, index)) {
      const Access *first = accesses[index];
      if (facts.memory.conflict(*first, *second, assume) && !(first->atomic && second->atomic) &&
          !tester.separate(*first, *second, verdict)) {
        verdict.tests.clear();
        return verdict;
      }
    }
  verdict.parallel = true;
  return verdict;
}

std::optional<std::pair<const Access *, const Access *>> findRace(Facts &facts,
                                                                  const CountedLoop &loop) {
  const Tester tester(facts, loop, Assume::Disjoint);
  const auto alwaysHappens = [&](const Access *access) {
    const CountedLoop *scope = access->loop;
    while (scope != &loop && scope->unconditional)
      scope = scope->parent;
    return scope == &loop && facts.nest.alwaysRuns(access->at->getParent()) && !access->atomic &&
           access->object->capture;
  };
  std::vector<const Access *> accesses = facts.memory.in(loop);
  erase_if(accesses, std::not_fn(alwaysHappens));
  for (const Access *write : accesses)
    for (const Access *read : accesses) {
      if (!write->writes || read->writes)
        continue;
      // With the same steps and two trips of each loop, a meeting is no accident of the sample.
      const std::optional<Meeting> meeting = tester.meetingOf(*write, *read);
      if (meeting && write->offset->coefficient(loop.counter).isZero() &&
          read->offset->coefficient(loop.counter).isZero() && tester.isPossible(*meeting, 2))
        return std::pair(write, read); // A temporary that should have been private.
      if (meeting &&
          none_of(meeting->terms, [](const auto &term) { return term.over == Over::Counter; }) &&
          all_of(meeting->terms,
                 [&](const Meeting::Term &term) {
                   return term.loop == &loop || !loop.defines(term.loop->trips);
                 }) &&
          tester.isPossible(*meeting, 2))
        return std::pair(write, read);
    }
  return std::nullopt;
}

} // namespace gangway
