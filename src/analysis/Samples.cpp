#include "analysis/Samples.h"

#include <cmath>
#include <numeric>

using namespace llvm;

namespace gangway {
namespace {

using Atom = Polynomial::Atom;

/// Enough iterations to show the reach of a stencil, and room for its halo.
constexpr std::int64_t lowerBound = 2, upperBound = 16, halo = 8;
/// A smaller ratio of two steps is more likely a subscript such as `2 * i + j` than a row.
constexpr std::int64_t shortestRow = 4;
constexpr size_t addressBits = 54, mostBits = 20;

/// Arrays in one structure are a constant distance apart. Where the loops' bounds are their row
/// lengths too, this gives a length at which they fit in that distance.
std::optional<std::int64_t> rowLengthToFit(const Polynomial &distance,
                                           function_ref<bool(const Atom &)> isKnown,
                                           function_ref<bool(const Atom &)> isBound) {
  std::int64_t element = 0;
  std::int64_t rank = 1;
  bool boundIsStride = false;
  for (const auto &[monomial, factor] : distance.terms()) {
    if (monomial.empty() || factor == INT64_MIN)
      continue;
    element = std::gcd(element, factor);
    rank = std::max<std::int64_t>(rank, count_if(monomial, isKnown) + 1);
    boundIsStride |= monomial.size() > 1 && any_of(monomial, isBound);
  }
  if (!boundIsStride)
    return std::nullopt;
  const double apart =
      std::abs(static_cast<double>(distance.constantTerm())) / static_cast<double>(element);
  const auto length = std::llround(std::pow(apart, 1 / static_cast<double>(rank)));
  // A shorter distance is more likely that of a stencil.
  if (apart < upperBound * upperBound || length < halo)
    return std::nullopt;
  return length - 2;
}

} // namespace

Sample::Sample(Facts &facts, const Constraints &domain, const Polynomial &distance, Rows rows,
               unsigned kind)
    : facts(facts) {
  const std::int64_t longest = chooseBounds(domain, kind);
  fitBoundsToRows(domain, distance);
  const auto known = [&](const Atom &atom) { return isKnown(atom); };
  if (const std::optional<std::int64_t> length = rowLengthToFit(
          distance, known, [&](const Atom &atom) { return values.contains(atom); })) {
    for (std::int64_t &bound : make_second_range(values))
      bound = std::min(bound, *length - 2);
    for (const Atom &atom : distance.atoms())
      values.try_emplace(atom, *length);
    return;
  }
  const std::int64_t beyond =
      chooseStrides(distance, rows == Rows::Packed ? std::optional(longest + halo) : std::nullopt);
  // What is left shifts one access against the other.
  const std::int64_t far = std::max(longest * longest, beyond);
  for (const Atom &atom : distance.atoms()) {
    // A shift by whole rows, as to the next plane, is as far with a smaller number.
    std::int64_t shift = far * static_cast<std::int64_t>(values.size());
    for (const Atom &stride : distance.dividedBy(atom).atoms())
      if (known(stride) && values.contains(stride) && values[stride] > 0)
        shift = std::max(shift / values[stride], longest * longest);
    values.try_emplace(atom, rows == Rows::Packed ? upperBound / 2 + kind : shift);
  }
}

std::int64_t Sample::operator()(const Atom &atom) const {
  const auto found = values.find(atom);
  return found == values.end() ? upperBound : found->second;
}

bool Sample::isKnown(const Atom &atom) const { return atom.value && facts.host.has(atom.value); }

/// Returns the greatest of them.
std::int64_t Sample::chooseBounds(const Constraints &domain, unsigned kind) {
  const bool falling = kind >= kinds / 2;
  const std::int64_t odd = kind % 2;
  std::int64_t next = (falling ? 2 * upperBound : upperBound) + odd;
  std::int64_t longest = upperBound;
  for (const Polynomial &sum : domain.atLeastZero) {
    if (all_of(sum.atoms(), [&](const Atom &atom) { return isKnown(atom); }))
      continue;
    longest = std::max(longest, std::min(sum.constantTerm(), std::int64_t{1} << mostBits));
    for (const auto &[monomial, factor] : sum.terms())
      for (const Atom &atom : monomial) {
        if (!isKnown(atom) || values.contains(atom))
          continue;
        const bool isLower = factor < 0 && monomial.size() == 1;
        values[atom] = isLower ? lowerBound + odd : next;
        longest = std::max(longest, values[atom]);
        next = std::max(upperBound, next + (falling ? -3 : 3));
      }
  }
  return longest;
}

/// A loop along a row of constant length is shorter than the row, by its two ends.
void Sample::fitBoundsToRows(const Constraints &domain, const Polynomial &distance) {
  std::map<Atom, std::int64_t> steps;
  for (const auto &[monomial, factor] : distance.terms())
    if (monomial.size() == 1 && Nest::isCounter(monomial.front().value) && factor != INT64_MIN)
      steps[monomial.front()] = std::abs(factor);
  for (const auto &[counter, step] : steps) {
    // Arrays of several dimensions in one structure are a constant distance apart.
    const std::int64_t apart = std::abs(std::max(distance.constantTerm(), -INT64_MAX)) / step;
    const bool hasRows = any_of(make_second_range(steps), [&](auto other) { return other < step; });
    std::int64_t row = hasRows && apart >= halo ? apart : INT64_MAX;
    for (const std::int64_t other : make_second_range(steps))
      row = other > step ? std::min(row, other / step) : row;
    for (const Polynomial &sum : domain.atLeastZero)
      if (const std::set<Atom> atoms = sum.atoms(); row >= shortestRow && atoms.contains(counter))
        for (const Atom &atom : atoms)
          if (const auto found = values.find(atom); found != values.end())
            found->second = std::min(found->second, row - 2);
  }
}

/// Makes each product that multiplies a counter `rowLength` times the one before it. Those with a
/// loop's bound in them come first, so that no loop grows to reach across another stride.
/// Returns what the next would be, or 0 if there are none or they are too long.
std::int64_t Sample::chooseStrides(const Polynomial &distance,
                                   std::optional<std::int64_t> rowLength) {
  std::set<std::tuple<bool, size_t, Polynomial::Monomial>> strides;
  const auto isBound = [&](const Atom &atom) { return values.contains(atom); };
  for (const auto &[monomial, factor] : distance.terms()) {
    Polynomial::Monomial stride;
    copy_if(monomial, std::back_inserter(stride), [&](const Atom &atom) { return isKnown(atom); });
    if (!stride.empty() && stride.size() < monomial.size())
      strides.emplace(none_of(stride, isBound), stride.size(), stride);
  }
  const bool hasShift = any_of(distance.atoms(), [&](const Atom &atom) {
    return isKnown(atom) && !isBound(atom) && none_of(strides, [&](const auto &stride) {
             return is_contained(std::get<Polynomial::Monomial>(stride), atom);
           });
  });
  // A stride may be the product of more extents than there are loops, as for one plane of an array.
  size_t factors = strides.size();
  for (const auto &[hasNoBound, size, stride] : strides)
    factors = std::max(factors, size);
  const std::int64_t roomy =
      std::int64_t{1} << std::min(mostBits, addressBits / std::max<size_t>(factors + hasShift, 1));
  const std::int64_t length = std::min(rowLength.value_or(roomy), roomy);
  std::int64_t reached = 1;
  std::set<Atom> chosen;
  for (const Atom &atom : distance.atoms())
    if (const auto bytes = atom.value ? facts.host.elementBytesIn(atom.value) : std::nullopt) {
      reached = values[atom] = *bytes;
      chosen.insert(atom);
    }
  for (const auto &[hasNoBound, size, stride] : strides) {
    Polynomial::Monomial ordered = stride;
    partition(ordered, [&](const Atom &atom) { return chosen.contains(atom); });
    std::int64_t product = 1;
    for (const Atom &atom : ordered) {
      if (chosen.insert(atom).second)
        values[atom] = std::max<std::int64_t>(reached / product, 1) * length;
      if (MulOverflow(product, values[atom], product) || product > std::int64_t{1} << addressBits)
        return 0;
    }
    reached = std::max(reached, product);
  }
  return strides.empty() || reached > (std::int64_t{1} << addressBits) / length ? 0
                                                                                : reached * length;
}

} // namespace gangway
