#include "analysis/HostValues.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {

bool HostValues::has(Value *value) {
  if (const auto found = known.find(value); found != known.end())
    return found->second;
  bool result = false;
  auto *instruction = dyn_cast<Instruction>(value);
  if (value->getType()->isPointerTy()) {
    result = false;
  } else if (const Input *input = nest.region.inputOf(value)) {
    result = input->isKnownBeforeMapping() &&
             (input->kind != Input::Kind::Scalar || !input->capture->isOnDevice);
  } else if (!instruction) {
    result = isa<ConstantData>(value);
  } else if (auto *call = dyn_cast<CallInst>(instruction)) {
    result = isa<IntrinsicInst>(call) && call->getType()->isIntegerTy() &&
             isSafeToSpeculativelyExecute(call) &&
             all_of(call->args(), [&](Value *each) { return has(each); });
  } else {
    result = !isa<PHINode>(instruction) && !instruction->mayReadOrWriteMemory() &&
             all_of(instruction->operands(), [&](Value *each) { return has(each); });
  }
  return known[value] = result;
}

bool HostValues::has(const Polynomial &polynomial) {
  return polynomial.allAtoms([&](Value *atom) { return has(atom); });
}

Extents HostValues::extentsOf(const CountedLoop *scope) {
  Extents extents;
  for (; scope; scope = scope->parent)
    extents.push_back({scope, tripsOf(*scope)});
  return extents;
}

std::optional<Bounded> HostValues::asBounded(Value *value) {
  using Kind = Bounded::Kind;
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || !value->getType()->isIntegerTy() ||
      value->getType()->getIntegerBitWidth() > 64)
    return std::nullopt;
  const CountedLoop *scope = nest.loopOf(instruction->getParent());
  const auto of = [&](Kind kind, ArrayRef<Value *> operands) {
    Bounded made{kind, {}, scope};
    for (Value *operand : operands)
      made.operands.push_back(polynomials.of(operand));
    return made;
  };
  Value *left = nullptr;
  Value *right = nullptr;
  if (match(value, m_SDiv(m_Value(left), m_Value(right))) && has(right))
    return of(Kind::Quotient, {left, right});
  if (match(value, m_SRem(m_Value(left), m_Value(right))) && has(right))
    return of(Kind::Remainder, {left, right});
  if (match(value, m_And(m_Value(left), m_Value(right))) && has(left) != has(right))
    return has(right) ? of(Kind::Mask, {left, right}) : of(Kind::Mask, {right, left});
  if (match(value, m_SMin(m_Value(left), m_Value(right))))
    return of(Kind::Least, {left, right});
  if (match(value, m_SMax(m_Value(left), m_Value(right))))
    return of(Kind::Greatest, {left, right});
  if (match(value, m_Select(m_Value(), m_Value(left), m_Value(right))))
    return of(Kind::Choice, {left, right});
  if (auto *phi = dyn_cast<PHINode>(value); phi && none_of(phi->blocks(), [&](BasicBlock *from) {
                                              return nest.dominates(phi->getParent(), from) ||
                                                     nest.loopOf(from) != scope;
                                            }))
    return of(Kind::Choice, to_vector(phi->operand_values()));
  if (match(value, m_ZExt(m_Value(left))) && left->getType()->isIntegerTy(32))
    return Bounded{Kind::Wrapped, {polynomials.unwrapped(left)}, scope};
  // An `int` that may have wrapped has a second operand: the least value of its type. Larger
  // factors might make the host's 64 bits wrap too.
  if (isa<TruncInst, OverflowingBinaryOperator>(value) && value->getType()->isIntegerTy(32))
    if (const Polynomial wide = polynomials.unwrapped(value);
        all_of(make_second_range(wide.terms()), isInt<32>))
      return Bounded{Kind::Wrapped, {wide, Polynomial(INT32_MIN)}, scope};
  return std::nullopt;
}

bool HostValues::isBounded(Value *value) {
  if (!bounded.try_emplace(value, false).second)
    return bounded[value];
  const std::optional<Bounded> made = asBounded(value);
  const bool result = made && all_of(made->operands, [&](const Polynomial &operand) {
                        // Only as a subscript is a number that has wrapped sure not to be used.
                        return canBound(operand, made->scope) && operand.allAtoms([&](Value *atom) {
                          return has(atom) || !isa<ZExtInst>(atom);
                        });
                      });
  return bounded[value] = result;
}

bool HostValues::canBound(const Polynomial &polynomial, const CountedLoop *scope) {
  if (!scope)
    return polynomial.allAtoms([&](Value *atom) {
      return has(atom) || (has(polynomial.coefficient(atom)) && isBounded(atom));
    });
  const Polynomial step = polynomial.coefficient(scope->counter);
  return (step.isZero() || (has(step) && canBoundTrips(*scope))) &&
         canBound(polynomial.without(scope->counter), scope->parent);
}

std::optional<std::int64_t> HostValues::elementBytesIn(const Value *value) const {
  const Input *input = nest.region.inputOf(value);
  if (input && input->capture && input->capture->variable.kind == Variable::Kind::Descriptor &&
      (input->offset == descriptor::offsetOf(descriptor::stride, 0) ||
       input->offset == descriptor::elementBytes) &&
      input->capture->variable.element.bytes)
    return input->capture->variable.element.bytes;
  return std::nullopt;
}

std::int64_t HostValues::sample(const Polynomial &polynomial) const {
  return polynomial.evaluate([&](const Polynomial::Atom &atom) -> std::int64_t {
    if (const std::optional<std::int64_t> bytes = elementBytesIn(atom.value))
      return *bytes;
    constexpr std::uint64_t range = 1U << 22U;
    return static_cast<std::int64_t>(range + (xxh3_64bits(std::to_string(atom.order)) % range));
  });
}

} // namespace gangway
