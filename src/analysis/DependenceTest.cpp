#include "analysis/DependenceTest.h"

#include "abi/LinearSolver.h"
#include "analysis/Samples.h"

#include <numeric>

using namespace llvm;

namespace gangway {
namespace {

using Atom = Polynomial::Atom;
using Monomial = Polynomial::Monomial;
using AtomTest = function_ref<bool(const Atom &)>;

/// Each product of atoms that are not `known` becomes an unknown. Rows with none are left out.
System systemOf(const Constraints &constraints, AtomTest known, bool keepConstantRows) {
  std::map<Monomial, size_t> columns;
  std::vector<std::map<Monomial, Polynomial>> rows;
  System system;
  for (const std::vector<Polynomial> *list : {&constraints.nonzero, &constraints.atLeastZero})
    for (const Polynomial &sum : *list) {
      std::map<Monomial, Polynomial> row;
      for (const auto &[monomial, factor] : sum.terms()) {
        Monomial unknown;
        Polynomial entry(factor);
        for (const Atom &atom : monomial)
          if (known(atom))
            entry = entry * Polynomial(atom);
          else
            unknown.push_back(atom);
        row[unknown] = row[unknown] + entry;
        if (!unknown.empty())
          columns.try_emplace(unknown, columns.size());
      }
      if (keepConstantRows || row.size() > row.count({})) {
        rows.push_back(std::move(row));
        system.nonzero += list == &constraints.nonzero;
      }
    }
  system.unknowns = columns.size();
  system.entries.resize(rows.size() * (columns.size() + 1));
  for (const auto [index, row] : enumerate(rows))
    for (const auto &[unknown, entry] : row)
      system.entries[(index * (columns.size() + 1)) +
                     (unknown.empty() ? columns.size() : columns[unknown])] = entry;
  return system;
}

bool mayBeSolved(const System &system, function_ref<std::int64_t(const Atom &)> valueOf) {
  std::vector<std::int64_t> entries;
  entries.reserve(system.entries.size());
  for (const Polynomial &entry : system.entries)
    entries.push_back(entry.evaluate(valueOf));
  return LinearSolver::mayBeSolved(entries, system.unknowns, system.nonzero);
}

/// Whatever values the atoms have.
bool isImpossible(const Constraints &constraints) {
  return !mayBeSolved(systemOf(
                          constraints, [](const Atom &) { return false; }, true),
                      [](const Atom &) { return 0; });
}

bool implies(Constraints constraints, const Polynomial &atLeastZero) {
  constraints.atLeastZero.push_back(Polynomial(-1) - atLeastZero);
  return isImpossible(constraints);
}

/// Adds that `distance` lies from `low` to `high`. If it is `n * rows + rest`, where `rest` cannot
/// reach a whole row, as in `a[i*n + j]`, then it adds the linear facts that follow.
void addDistance(Constraints &constraints, const Polynomial &distance, std::int64_t low,
                 std::int64_t high) {
  std::set<Atom> lengths;
  for (const auto &[monomial, factor] : distance.terms())
    if (monomial.size() > 1)
      lengths.insert(monomial.begin(), monomial.end());
  for (const Atom &length : lengths) {
    const Polynomial rest = distance.map(
        [&](const Atom &atom) { return atom == length ? Polynomial() : Polynomial(atom); });
    const Polynomial rows = (distance - rest).dividedBy(length);
    std::int64_t unit = 0;
    for (const auto &[monomial, factor] : rows.terms())
      unit = std::gcd(unit, factor);
    const Polynomial row = Polynomial(length) * Polynomial(unit);
    if (implies(constraints, row) && implies(constraints, row + rest - Polynomial(high + 1)) &&
        implies(constraints, row - rest + Polynomial(low - 1))) {
      constraints.addRange(rest, low, high);
      addDistance(constraints, rows, 0, 0);
      return;
    }
  }
  constraints.addRange(distance, low, high);
}

/// Adds a test that `domain` and `event` never hold together, if typical runs would pass it or
/// `always`. `distance` is between the addresses that the event is about.
bool addTest(Facts &facts, const Constraints &domain, const Constraints &event,
             const Polynomial &distance, Sample::Rows rows, Tests &tests, bool always = false) {
  const auto known = [&](const Atom &atom) { return atom.value && facts.host.has(atom.value); };
  // Samples take no heed of what ties the host's values together, as with `n` and `n / 2`.
  Constraints whole = domain;
  erase_if(whole.atLeastZero, [&](const Polynomial &sum) { return all_of(sum.atoms(), known); });
  const auto passes = [&](unsigned kind) {
    const Sample sample(facts, domain, distance, rows, kind);
    Constraints typical = whole;
    if (!mayBeSolved(systemOf(typical, known, false), sample)) {
      // These values leave some loop empty, which would make anything pass.
      const auto usesSample = [&](const Polynomial &sum) { return any_of(sum.atoms(), known); };
      erase_if(typical.nonzero, usesSample);
      erase_if(typical.atLeastZero, usesSample);
      for (const Atom &atom : distance.atoms())
        if (Nest::isCounter(atom.value))
          typical.atLeastZero.push_back(Polynomial(8) - Polynomial(atom));
    }
    typical.add(event);
    return !mayBeSolved(systemOf(typical, known, true), sample);
  };
  if (!always && !all_of(seq(Sample::kinds), passes))
    return false;
  whole.add(event);
  addTests(tests, systemOf(whole, known, true));
  return true;
}

} // namespace

void addTests(Tests &tests, ArrayRef<System> more) {
  for (const System &test : more)
    if (!is_contained(tests, test))
      tests.push_back(test);
}

bool DependenceTest::isSameInBoth(const Value *value) const {
  return iterations.secondLoop ? !facts.nest.mayRepeat(value)
                               : facts.memory.isInvariant(value, iterations.scope, assume);
}

Polynomial DependenceTest::inOtherIteration(const Polynomial &value) {
  return value.map([&](const Atom &atom) {
    const auto [place, isNew] = twins.try_emplace(atom, atom);
    if (isNew && (!atom.value || !isSameInBoth(atom.value)))
      place->second = Polynomial(Atom{atom.order | Atom::twin, atom.value});
    return place->second;
  });
}

bool DependenceTest::areApart(const Access &first, const Access &second) {
  if (!facts.memory.conflict(first, second, assume))
    return true;
  Question question{{first.at->getParent(), second.at->getParent()}};
  // An access and its like are as far apart in either order.
  question.isSymmetric = question.blocks[0] == question.blocks[1] &&
                         first.offset == second.offset && first.bytes == second.bytes;
  std::optional<Polynomial> distance;
  if (first.object == second.object && first.offset && second.offset &&
      isSameInBoth(first.object->root)) {
    distance = *first.offset - inOtherIteration(*second.offset);
    question.distance = distance->terms();
    question.bytes = {first.bytes, second.bytes};
    question.atoms = {first.offset->atoms(), second.offset->atoms()};
  }
  const auto [answer, isNew] = answers.try_emplace(std::move(question));
  if (isNew)
    answer->second = decide(first, second, distance, answer->first.isSymmetric);
  return answer->second;
}

/// There is no `distance` if the addresses cannot be compared.
bool DependenceTest::decide(const Access &first, const Access &second,
                            const std::optional<Polynomial> &distance, bool isSymmetric) {
  using Order = Iterations::Order;
  const auto domainFor = [&](const Access &access) {
    Constraints domain = domainOf(facts.nest, facts.polynomials, access.at->getParent());
    defineAtoms(facts.polynomials, domain, distance ? *access.offset : Polynomial());
    return domain;
  };
  Constraints domain = domainFor(second);
  for (Polynomial &sum : concat<Polynomial>(domain.nonzero, domain.atLeastZero))
    sum = inOtherIteration(sum);
  domain.add(domainFor(first));

  const Polynomial counter = facts.polynomials.of(iterations.loop.counter);
  const CountedLoop &secondLoop = iterations.secondLoop ? *iterations.secondLoop : iterations.loop;
  const Polynomial later = inOtherIteration(facts.polynomials.of(secondLoop.counter)) - counter;
  if (iterations.order == Order::Earlier || (iterations.order == Order::Different && isSymmetric))
    domain.atLeastZero.push_back(later - Polynomial(1));
  else if (iterations.order == Order::Different)
    domain.nonzero.push_back(later);
  if (!distance)
    return isImpossible(domain);

  const std::int64_t low = 1 - static_cast<std::int64_t>(first.bytes);
  const std::int64_t high = static_cast<std::int64_t>(second.bytes) - 1;
  Constraints proof = domain;
  addDistance(proof, *distance, low, high);
  if (isImpossible(proof))
    return true;
  Constraints meeting;
  meeting.addRange(*distance, low, high);
  // Accesses that move alike stay apart in any sensible layout. Others must in a packed one too.
  const bool moveAlike = all_of(facts.nest.loops, [&](const CountedLoop &loop) {
    return first.offset->coefficient(loop.counter) == second.offset->coefficient(loop.counter);
  });
  const Facts::Doubt *doubt = facts.doubtOf(iterations.loop);
  return assume == Assume::Disjoint &&
         addTest(facts, domain, meeting, *distance,
                 moveAlike ? Sample::Rows::Roomy : Sample::Rows::Packed, tests,
                 iterations.isAlwaysTested || (doubt && doubt->isTested));
}

bool isNeverNegative(Facts &facts, const Polynomial &value, const BasicBlock *block, Tests &tests) {
  Constraints domain = domainOf(facts.nest, facts.polynomials, block);
  defineAtoms(facts.polynomials, domain, value);
  return implies(domain, value) || addTest(facts, domain, {{}, {Polynomial(-1) - value}},
                                           Polynomial(), Sample::Rows::Packed, tests);
}

} // namespace gangway
