#include "analysis/Producers.h"

#include "analysis/Coverage.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {
namespace {

using Term = std::pair<Polynomial::Monomial, std::int64_t>;

auto rankOf(const Term &term) { return std::pair(term.first.size(), std::abs(term.second)); }

Term leadingTermOf(const Polynomial &polynomial) {
  return *max_element(polynomial.terms(), [](const Term &first, const Term &second) {
    return rankOf(first) < rankOf(second);
  });
}

/// Takes from `rest` the multiple of `step` that is nearest to it, and returns the factor.
Polynomial divide(Polynomial &rest, const Polynomial &step) {
  const auto [atoms, unit] = leadingTermOf(step);
  Polynomial multiples = rest;
  for (const Polynomial::Atom &atom : atoms)
    multiples = multiples.dividedBy(atom);
  Polynomial quotient;
  for (const auto &[monomial, factor] : multiples.terms()) {
    const std::int64_t half = (std::abs(unit) - 1) / 2;
    Polynomial term((factor + (factor < 0 ? -half : half)) / unit);
    for (const Polynomial::Atom &atom : monomial)
      term = term * Polynomial(atom);
    quotient = quotient + term;
  }
  rest = rest - quotient * step;
  return quotient;
}

/// Finds counters for which the store's offset is identically the load's, the widest step first.
bool solve(const Access &load, Producer &producer) {
  const auto isFixed = [&](Value *atom) { return !producer.loops.front()->defines(atom); };
  Polynomial start = *producer.store->offset;
  SmallVector<Polynomial, 4> steps;
  for (const CountedLoop *loop : producer.loops) {
    steps.push_back(producer.store->offset->coefficient(loop->counter));
    start = start.without(loop->counter);
    if (steps.back().isZero() || !steps.back().allAtoms(isFixed))
      return false;
  }
  SmallVector<size_t> order = to_vector(seq(steps.size()));
  sort(order, [&](size_t first, size_t second) {
    return std::pair(rankOf(leadingTermOf(steps[first])), first) >
           std::pair(rankOf(leadingTermOf(steps[second])), second);
  });
  Polynomial rest = *load.offset - start;
  producer.counters.resize(steps.size());
  for (const size_t level : order)
    producer.counters[level] = divide(rest, steps[level]);
  return rest.isZero() && start.allAtoms(isFixed);
}

/// Whether `condition` holds wherever `count` is positive, as the test for an empty loop does.
bool holdsIfPositive(Polynomials &polynomials, Value *condition, Value *count) {
  const auto *compare = dyn_cast<ICmpInst>(condition);
  if (!compare || compare->getPredicate() == CmpInst::ICMP_EQ ||
      (!compare->getOperand(0)->getType()->isIntegerTy(64) &&
       (!compare->getOperand(0)->getType()->isIntegerTy(32) || compare->isUnsigned())))
    return false;
  const CmpInst::Predicate order = compare->getPredicate();
  const Polynomial margin =
      (polynomials.of(compare->getOperand(0)) - polynomials.of(compare->getOperand(1))) *
      Polynomial(ICmpInst::isLT(order) || ICmpInst::isLE(order) ? -1 : 1);
  return (margin + Polynomial(CmpInst::isNonStrictPredicate(order)) - polynomials.of(count))
             .asConstant() >= 0;
}

/// Under which an iteration of `loop` is sure to run. `rangeOf` tells only what follows if it does,
/// and so leaves out the condition of `wanted ? n : 0`.
std::vector<Polynomial> boundsOf(Facts &facts, const CountedLoop &loop) {
  Value *condition = nullptr, *count = nullptr;
  if (!match(loop.trips, m_Select(m_Value(condition), m_Value(count), m_Zero())) ||
      holdsIfPositive(facts.polynomials, condition, count))
    return rangeOf(facts.polynomials, loop).atLeastZero;
  const Polynomial counter = facts.polynomials.of(loop.counter);
  return {counter, facts.host.tripsOf(loop) - counter - Polynomial(1)};
}

/// Whether the loops do run the iteration that has those counters.
bool isInRange(Facts &facts, const Access &load, Producer &producer) {
  const auto atLoad = [&](const Polynomial::Atom &atom) {
    for (const auto [loop, counter] : zip_equal(producer.loops, producer.counters))
      if (loop->counter == atom.value)
        return counter;
    return Polynomial(atom);
  };
  return all_of(producer.loops, [&](const CountedLoop *loop) {
    return all_of(boundsOf(facts, *loop), [&](const Polynomial &bound) {
      const Polynomial room = bound.map(atLoad);
      return room.allAtoms([&](Value *atom) { return !producer.loops.front()->defines(atom); }) &&
             isNeverNegative(facts, room, load.at->getParent(), producer.tests);
    });
  });
}

std::vector<const Access *> writesBetween(const Facts &facts, const CountedLoop &loop,
                                          const Access &load) {
  std::vector<const Access *> writes;
  bool hasStarted = false;
  for (const Item &item : loop.parent ? loop.parent->body : facts.nest.body) {
    hasStarted |= is_contained(item.loops, &loop);
    if (!hasStarted)
      continue;
    for (const Instruction *each : item.instructions())
      copy_if(facts.memory.of(each), std::back_inserter(writes),
              [](const Access *access) { return access->writes; });
    if (is_contained(item.blocks, load.at->getParent()))
      break;
  }
  return writes;
}

/// Whether `other` seems to store another component of the same points, as `f(i,j,2)` does beside
/// `f(i,j,1)`.
bool isBeside(const Access &other, const Access &store) {
  return other.loop == store.loop && other.offset && other.offset != store.offset &&
         (*other.offset - *store.offset).allAtoms([](Value *atom) {
           return !Nest::isCounter(atom);
         });
}

} // namespace

std::optional<Producer> producerOf(Facts &facts, const Access &load) {
  for (const Access &store : reverse(facts.memory.accesses)) {
    if (store.object != load.object || !store.writes || !store.isPlain() || !store.offset ||
        !load.offset || getLoadStoreType(store.at) != load.at->getType())
      continue;
    Producer producer;
    producer.store = &store;
    for (const CountedLoop *loop = store.loop; loop && !loop->encloses(load.loop);
         loop = loop->parent)
      producer.loops.insert(producer.loops.begin(), loop);
    if (producer.loops.empty())
      continue;
    const CountedLoop &top = *producer.loops.front();
    if (!facts.nest.dominates(top.cycle->getHeader(), load.at->getParent()) ||
        top.defines(store.object->root) || !alwaysHappens(facts.nest, store, &top) ||
        !solve(load, producer) || !isInRange(facts, load, producer))
      continue;
    producer.mayMiss = !producer.tests.empty();
    producer.writesMeanwhile = writesBetween(facts, top, load);
    if (all_of(producer.writesMeanwhile, [&](const Access *other) {
          const Iterations anywhere{top, Iterations::Order::Any, top, &top,
                                    isBeside(*other, store)};
          return other == &store ||
                 DependenceTest(facts, anywhere, Assume::Disjoint, producer.tests)
                     .areApart(*other, load);
        }))
      return producer;
  }
  return std::nullopt;
}

} // namespace gangway
