#include "nest/Polynomial.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {
namespace {

/// Products of sums grow fast, and no subscript worth analysing has more terms.
constexpr size_t maxTerms = 96;

std::int64_t wrappingProduct(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) *
                                   static_cast<std::uint64_t>(right));
}

std::int64_t wrappingSum(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) +
                                   static_cast<std::uint64_t>(right));
}

std::optional<Polynomial> arithmeticOf(const Instruction &instruction,
                                       function_ref<Polynomial(Value *)> of) {
  const unsigned opcode = instruction.getOpcode();
  if (!is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl},
                    opcode))
    return std::nullopt;
  const Polynomial left = of(instruction.getOperand(0));
  const Polynomial right = of(instruction.getOperand(1));
  switch (opcode) {
  case Instruction::Add: return left + right;
  case Instruction::Sub: return left - right;
  case Instruction::Mul: return left * right;
  default:
    if (const std::optional<std::int64_t> bits = right.asConstant(); bits >= 0 && bits < 63)
      return left * Polynomial(std::int64_t{1} << right.constantTerm());
    return std::nullopt;
  }
}

auto findAtom(const Polynomial::Monomial &monomial, const Value *atom) {
  return find_if(monomial, [&](const Polynomial::Atom &each) { return each.value == atom; });
}

} // namespace

void Polynomial::add(const Monomial &monomial, std::int64_t factor) {
  std::int64_t &sum = factors[monomial];
  sum = wrappingSum(sum, factor);
  if (sum == 0)
    factors.erase(monomial);
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &[monomial, factor] : other.factors)
    sum.add(monomial, factor);
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial product;
  for (const auto &[left, leftFactor] : factors)
    for (const auto &[right, rightFactor] : other.factors) {
      Monomial merged;
      std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(merged));
      product.add(merged, wrappingProduct(leftFactor, rightFactor));
    }
  return product;
}

std::int64_t Polynomial::constantTerm() const {
  const auto found = factors.find({});
  return found == factors.end() ? 0 : found->second;
}

std::optional<std::int64_t> Polynomial::asConstant() const {
  if (factors.size() > factors.count({}))
    return std::nullopt;
  return constantTerm();
}

Polynomial Polynomial::coefficient(const Value *atom) const {
  for (const auto &[monomial, factor] : factors)
    if (const auto found = findAtom(monomial, atom); found != monomial.end())
      return dividedBy(*found);
  return {};
}

Polynomial Polynomial::without(const Value *atom) const {
  Polynomial result;
  for (const auto &[monomial, factor] : factors)
    if (findAtom(monomial, atom) == monomial.end())
      result.add(monomial, factor);
  return result;
}

Polynomial Polynomial::with(const Value *atom, const Polynomial &replacement) const {
  return map([&](const Atom &each) { return each.value == atom ? replacement : Polynomial(each); });
}

Polynomial Polynomial::map(function_ref<Polynomial(const Atom &)> replacementOf) const {
  Polynomial result;
  for (const auto &[monomial, factor] : factors) {
    Polynomial product(factor);
    for (const Atom &atom : monomial)
      product = product * replacementOf(atom);
    for (const auto &[made, times] : product.factors)
      result.add(made, times);
  }
  return result;
}

Polynomial Polynomial::dividedBy(const Atom &atom) const {
  Polynomial result;
  for (const auto &[monomial, factor] : factors) {
    Monomial rest = monomial;
    if (const auto found = find(rest, atom); found != rest.end()) {
      rest.erase(found);
      result.add(rest, factor);
    }
  }
  return result;
}

std::set<Polynomial::Atom> Polynomial::atoms() const {
  std::set<Atom> all;
  for (const auto &[monomial, factor] : factors)
    all.insert(monomial.begin(), monomial.end());
  return all;
}

bool Polynomial::allAtoms(function_ref<bool(Value *)> holds) const {
  return all_of(factors, [&](const auto &term) {
    return all_of(term.first, [&](const Atom &atom) { return holds(atom.value); });
  });
}

std::int64_t Polynomial::evaluate(function_ref<std::int64_t(const Atom &)> valueOf) const {
  std::int64_t sum = 0;
  for (const auto &[monomial, factor] : factors) {
    std::int64_t product = factor;
    for (const Atom &atom : monomial)
      product = wrappingProduct(product, valueOf(atom));
    sum = wrappingSum(sum, product);
  }
  return sum;
}

Value *Polynomial::emit(IRBuilderBase &builder, function_ref<Value *(Value *)> valueOf) const {
  Value *sum = nullptr;
  for (const auto &[monomial, factor] : factors) {
    Value *product = builder.getInt64(factor);
    for (const Atom &atom : monomial)
      product =
          builder.CreateMul(builder.CreateSExt(valueOf(atom.value), builder.getInt64Ty()), product);
    sum = sum ? builder.CreateAdd(product, sum) : product;
  }
  return sum ? sum : builder.getInt64(0);
}

std::optional<Polynomial> Polynomials::expand(Value *value) {
  if (auto *constant = dyn_cast<ConstantInt>(value))
    return Polynomial(constant->getSExtValue());
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getNumOperands() == 0)
    return std::nullopt;
  Value *first = instruction->getOperand(0);
  if (!first->getType()->isIntegerTy() || first->getType()->getIntegerBitWidth() > 64)
    return std::nullopt;

  switch (instruction->getOpcode()) {
  case Instruction::SExt: return of(first);
  case Instruction::ZExt:
    if (auto *narrowed = dyn_cast<TruncInst>(first);
        narrowed && narrowed->hasNoUnsignedWrap() && narrowed->getSrcTy()->isIntegerTy(64))
      return of(narrowed->getOperand(0));
    return instruction->hasNonNeg() ? std::optional(of(first)) : std::nullopt;
  case Instruction::Trunc:
    return instruction->hasNoSignedWrap() ? std::optional(of(first)) : std::nullopt;
  case Instruction::SDiv:
    return match(instruction->getOperand(1), m_AllOnes()) ? std::optional(Polynomial() - of(first))
                                                          : std::nullopt;
  default:
    // At 64 bits the arithmetic wraps just as addresses do.
    if (!isa<OverflowingBinaryOperator>(instruction) ||
        (!instruction->hasNoSignedWrap() && !value->getType()->isIntegerTy(64)))
      return std::nullopt;
    return arithmeticOf(*instruction, [&](Value *operand) { return of(operand); });
  }
}

Polynomial Polynomials::unwrapped(Value *value) {
  if (isa<TruncInst>(value) && cast<TruncInst>(value)->getSrcTy()->isIntegerTy(64))
    return of(cast<TruncInst>(value)->getOperand(0));
  const std::optional<Polynomial> result =
      isa<BinaryOperator>(value) ? arithmeticOf(*cast<Instruction>(value),
                                                [&](Value *operand) { return unwrapped(operand); })
                                 : std::nullopt;
  return result && result->terms().size() <= maxTerms ? *result : of(value);
}

Polynomial Polynomials::of(Value *value) {
  if (const auto found = known.find(value); found != known.end())
    return found->second;
  std::optional<Polynomial> result = expand(value);
  if (!result || result->terms().size() > maxTerms)
    result = Polynomial(Polynomial::Atom{atoms++, value});
  return known[value] = *result;
}

Polynomials::Address Polynomials::addressOf(Value *pointer) {
  auto *step = dyn_cast<GEPOperator>(pointer);
  SmallMapVector<Value *, APInt, 4> scaled;
  APInt constant(64, 0);
  const auto *instruction = dyn_cast<Instruction>(pointer);
  const auto *global = step ? dyn_cast<GlobalValue>(getUnderlyingObject(pointer)) : nullptr;
  if (!step || (!instruction && !global) ||
      !step->collectOffset(instruction ? instruction->getDataLayout() : global->getDataLayout(), 64,
                           scaled, constant))
    return {pointer, {}};
  Address address = addressOf(step->getPointerOperand());
  address.offset = address.offset + Polynomial(constant.getSExtValue());
  for (const auto &[index, scale] : scaled)
    address.offset = address.offset + of(index) * Polynomial(scale.getSExtValue());
  return address;
}

} // namespace gangway
