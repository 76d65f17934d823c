#include "analysis/Guards.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {
namespace {

/// Each doubles the work of the solver.
constexpr size_t mostNonzeroGuards = 2;

/// `value` read as unsigned, where that needs no new atom.
std::optional<Polynomial> asUnsigned(Polynomials &polynomials, Value *value) {
  if (auto *constant = dyn_cast<ConstantInt>(value); constant && !constant->isNegative())
    return Polynomial(constant->getSExtValue());
  auto *narrowed = dyn_cast<TruncInst>(value);
  if (narrowed && narrowed->hasNoUnsignedWrap() && narrowed->getSrcTy()->isIntegerTy(64))
    return polynomials.of(narrowed->getOperand(0));
  return std::nullopt;
}

void addComparison(Polynomials &polynomials, const ICmpInst &compare, bool holds,
                   Constraints &constraints) {
  const Type *type = compare.getOperand(0)->getType();
  if (!type->isIntegerTy() || type->getIntegerBitWidth() > 64)
    return;
  const CmpInst::Predicate predicate =
      holds ? compare.getPredicate() : compare.getInversePredicate();
  const std::optional<Polynomial> left = asUnsigned(polynomials, compare.getOperand(0));
  const std::optional<Polynomial> right = asUnsigned(polynomials, compare.getOperand(1));
  const bool readUnsigned = left && right && !CmpInst::isSigned(predicate);
  if (CmpInst::isUnsigned(predicate) && !readUnsigned) {
    // Whatever is above an unsigned number is not 0.
    if (predicate == CmpInst::ICMP_UGT && constraints.nonzero.size() < mostNonzeroGuards)
      constraints.nonzero.push_back(polynomials.of(compare.getOperand(0)));
    return;
  }
  Polynomial difference =
      readUnsigned ? *left - *right
                   : polynomials.of(compare.getOperand(0)) - polynomials.of(compare.getOperand(1));
  if (ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate))
    difference = Polynomial() - difference;
  if (predicate == CmpInst::ICMP_EQ)
    constraints.addRange(difference, 0, 0);
  else if (predicate != CmpInst::ICMP_NE)
    constraints.atLeastZero.push_back(difference -
                                      Polynomial(CmpInst::isStrictPredicate(predicate) ? 1 : 0));
  else if (constraints.nonzero.size() < mostNonzeroGuards)
    constraints.nonzero.push_back(difference);
}

void addCondition(Polynomials &polynomials, Value *condition, bool holds,
                  Constraints &constraints) {
  Value *left = nullptr;
  Value *right = nullptr;
  if (holds ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
            : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
    addCondition(polynomials, left, holds, constraints);
    addCondition(polynomials, right, holds, constraints);
  } else if (match(condition, m_Not(m_Value(left)))) {
    addCondition(polynomials, left, !holds, constraints);
  } else if (const auto *compare = dyn_cast<ICmpInst>(condition)) {
    addComparison(polynomials, *compare, holds, constraints);
  }
}

/// That an iteration of `loop` runs. It sees through how the count was made, which is then
/// positive.
Polynomial roomIn(Polynomials &polynomials, const CountedLoop &loop) {
  Value *trips = loop.trips;
  if (Value *count = nullptr; match(trips, m_Select(m_Value(), m_Value(count), m_Zero())) ||
                              match(trips, m_SMax(m_Value(count), m_Zero())))
    trips = count;
  const Polynomial done = polynomials.of(loop.counter) + Polynomial(1);
  Value *distance = nullptr;
  if (const APInt *step = nullptr; match(trips, m_SDiv(m_Value(distance), m_APInt(step))))
    return polynomials.of(distance) * Polynomial(step->isNegative() ? -1 : 1) -
           done * Polynomial(step->abs().getSExtValue());
  return polynomials.of(trips) - done;
}

void define(Polynomials &polynomials, const Polynomial::Atom &atom, Constraints &constraints) {
  const Polynomial self(atom);
  const Polynomial quotient(Polynomial::Atom{atom.order | Polynomial::Atom::helper, nullptr});
  Value *left = nullptr;
  Value *right = nullptr;
  const APInt *constant = nullptr;
  const auto isSmall = [&] { return constant->isStrictlyPositive() && constant->isIntN(31); };
  if (match(atom.value, m_SMax(m_Value(left), m_Value(right)))) {
    for (Value *each : {left, right})
      constraints.atLeastZero.push_back(self - polynomials.of(each));
  } else if (match(atom.value, m_SMin(m_Value(left), m_Value(right)))) {
    for (Value *each : {left, right})
      constraints.atLeastZero.push_back(polynomials.of(each) - self);
  } else if (match(atom.value, m_SDiv(m_Value(left), m_APInt(constant))) && isSmall()) {
    const std::int64_t by = constant->getSExtValue();
    constraints.addRange(polynomials.of(left) - self * Polynomial(by), 1 - by, by - 1);
  } else if (match(atom.value, m_SRem(m_Value(left), m_APInt(constant))) && isSmall()) {
    const std::int64_t by = constant->getSExtValue();
    constraints.addRange(self, 1 - by, by - 1);
    constraints.addRange(polynomials.of(left) - self - quotient * Polynomial(by), 0, 0);
  } else if (match(atom.value, m_c_And(m_Value(left), m_APInt(constant))) && isSmall()) {
    const std::int64_t mask = constant->getSExtValue();
    constraints.addRange(self, 0, mask);
    if (constant->isMask())
      constraints.addRange(polynomials.of(left) - self - quotient * Polynomial(mask + 1), 0, 0);
  }
}

} // namespace

void Constraints::add(const Constraints &other) {
  append_range(nonzero, other.nonzero);
  append_range(atLeastZero, other.atLeastZero);
}

void Constraints::addRange(const Polynomial &value, std::int64_t low, std::int64_t high) {
  atLeastZero.push_back(value - Polynomial(low));
  atLeastZero.push_back(Polynomial(high) - value);
}

Constraints guardsOf(const Nest &nest, Polynomials &polynomials, const BasicBlock *block) {
  Constraints constraints;
  for (; block; block = nest.dominatorOf(block)) {
    const BasicBlock *previous = block->getSinglePredecessor();
    const auto *branch = previous ? dyn_cast<BranchInst>(previous->getTerminator()) : nullptr;
    if (branch && branch->isConditional() && !nest.loopAt(previous))
      addCondition(polynomials, branch->getCondition(), branch->getSuccessor(0) == block,
                   constraints);
  }
  return constraints;
}

Constraints rangeOf(Polynomials &polynomials, const CountedLoop &loop) {
  return {{}, {polynomials.of(loop.counter), roomIn(polynomials, loop)}};
}

Constraints domainOf(const Nest &nest, Polynomials &polynomials, const BasicBlock *block) {
  Constraints constraints;
  for (const CountedLoop *loop = nest.loopOf(block); loop; loop = loop->parent)
    constraints.add(rangeOf(polynomials, *loop));
  constraints.add(guardsOf(nest, polynomials, block));
  return constraints;
}

void defineAtoms(Polynomials &polynomials, Constraints &constraints, ArrayRef<Polynomial> others) {
  std::set<Polynomial::Atom> seen;
  const auto visit = [&](const Polynomial &polynomial) {
    for (const Polynomial::Atom &atom : polynomial.atoms())
      if (atom.value && seen.insert(atom).second)
        define(polynomials, atom, constraints);
  };
  for_each(others, visit);
  for_each(constraints.nonzero, visit);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < constraints.atLeastZero.size(); ++next)
    visit(constraints.atLeastZero[next]);
}

} // namespace gangway
