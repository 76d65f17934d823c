#include "analysis/SymbolicRun.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {
namespace {

using Iteration = SymbolicRun::Iteration;

/// In deciding a comparison with it, an unknown trip count is taken to be at least this.
constexpr std::int64_t fewestTrips = 32;
/// A value at the end of a longer chain is just unknown, which bounds the recursion.
constexpr unsigned deepest = 128;

bool isNumber(const Type *type) { return type->isIntegerTy() && type->getIntegerBitWidth() <= 64; }

bool isCertainlyAtLeastZero(const Polynomial &value, const Iteration *in) {
  if (const std::optional<std::int64_t> constant = value.asConstant())
    return constant >= 0;
  for (; in->loop; in = in->parent)
    if ((value - in->trips).asConstant() >= -fewestTrips)
      return true;
  return false;
}

/// Of a signed comparison or a test for equality, if it can be told.
std::optional<bool> outcomeOf(CmpInst::Predicate predicate, const Polynomial &left,
                              const Polynomial &right, const Iteration &in) {
  const auto exceeds = [&](const Polynomial &first, const Polynomial &second, std::int64_t by) {
    return isCertainlyAtLeastZero(first - second - Polynomial(by), &in);
  };
  if (ICmpInst::isEquality(predicate)) {
    if (left != right && !exceeds(left, right, 1) && !exceeds(right, left, 1))
      return std::nullopt;
    return (left == right) == (predicate == CmpInst::ICMP_EQ);
  }
  if (CmpInst::isUnsigned(predicate) &&
      (!isCertainlyAtLeastZero(left, &in) || !isCertainlyAtLeastZero(right, &in)))
    return std::nullopt;
  if (ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate))
    return outcomeOf(CmpInst::getSwappedPredicate(predicate), right, left, in);
  const std::int64_t gap = CmpInst::isStrictPredicate(predicate) ? 1 : 0;
  if (exceeds(left, right, gap))
    return true;
  return exceeds(right, left, 1 - gap) ? std::optional(false) : std::nullopt;
}

std::optional<Polynomial> foldConstants(Instruction &instruction, ArrayRef<Polynomial> operands) {
  SmallVector<Constant *> constants;
  for (const auto [operand, value] : zip_equal(instruction.operand_values(), operands))
    if (auto *constant = dyn_cast<Constant>(operand))
      constants.push_back(constant);
    else if (value.asConstant() && isNumber(operand->getType()))
      constants.push_back(ConstantInt::get(operand->getType(), value.constantTerm(), true, true));
    else
      return std::nullopt;
  const auto *result = dyn_cast_or_null<ConstantInt>(
      ConstantFoldInstOperands(&instruction, constants, instruction.getDataLayout()));
  return result && isNumber(result->getType()) ? std::optional(Polynomial(result->getSExtValue()))
                                               : std::nullopt;
}

/// For a dividend within a few times the divisor of 0, as in `(i + n - 1) % n`.
std::optional<Polynomial> foldRemainder(Polynomial dividend, const Polynomial &divisor,
                                        bool isSigned, const Iteration &in) {
  const auto isBelowDivisor = [&](const Polynomial &value) {
    return isCertainlyAtLeastZero(value, &in) &&
           isCertainlyAtLeastZero(divisor - value - Polynomial(1), &in);
  };
  if (isSigned && isBelowDivisor(Polynomial() - dividend))
    return dividend;
  for (int times = 0; times < 3; ++times, dividend = dividend - divisor)
    if (isBelowDivisor(dividend))
      return dividend;
  return std::nullopt;
}

/// Read as signed, a true `i1` is -1.
std::optional<Polynomial> fold(Instruction &instruction, ArrayRef<Polynomial> operands,
                               const Iteration &in) {
  if (isa<SelectInst>(instruction) && operands[0].asConstant())
    return operands[operands[0].isZero() ? 2 : 1];
  if (isa<FreezeInst>(instruction))
    return operands[0];
  if (const auto *compare = dyn_cast<ICmpInst>(&instruction))
    if (const auto holds = outcomeOf(compare->getPredicate(), operands[0], operands[1], in))
      return Polynomial(*holds ? -1 : 0);
  if (const auto *extremum = dyn_cast<MinMaxIntrinsic>(&instruction))
    if (const auto isFirst = outcomeOf(CmpInst::getNonStrictPredicate(extremum->getPredicate()),
                                       operands[0], operands[1], in))
      return operands[*isFirst ? 0 : 1];
  if (match(&instruction, m_IRem(m_Value(), m_Value())))
    if (const auto rest = foldRemainder(operands[0], operands[1],
                                        instruction.getOpcode() == Instruction::SRem, in))
      return rest;
  const bool isAnd = instruction.getOpcode() == Instruction::And;
  if (isAnd || instruction.getOpcode() == Instruction::Or)
    for (const unsigned side : {0U, 1U}) {
      if (operands[side] == Polynomial(isAnd ? 0 : -1))
        return operands[side];
      if (operands[side] == Polynomial(isAnd ? -1 : 0))
        return operands[1 - side];
    }
  return foldConstants(instruction, operands);
}

} // namespace

Iteration &SymbolicRun::Iteration::of(const CountedLoop *outer) {
  return loop == outer || !parent ? *this : parent->of(outer);
}

Iteration &SymbolicRun::enter(Iteration &parent, const CountedLoop &loop, Polynomial counter) {
  return iterations.emplace_back(Iteration{&parent, &loop, std::move(counter),
                                           tripsOf(loop, parent),
                                           pathTo(loop.cycle->getHeader(), parent).value_or(0)});
}

Polynomial SymbolicRun::tripsOf(const CountedLoop &loop, Iteration &parent) {
  Polynomial trips = valueOf(loop.trips, parent);
  Value *positive = nullptr;
  // A loop that runs has the count that was guarded against being negative.
  if (!trips.asConstant() && (match(loop.trips, m_Select(m_Value(), m_Value(positive), m_Zero())) ||
                              match(loop.trips, m_SMax(m_Value(positive), m_Zero()))))
    return valueOf(positive, parent);
  return trips;
}

Polynomial SymbolicRun::unknown(Identity identity) {
  const unsigned number = unknowns.try_emplace(std::move(identity), unknowns.size()).first->second;
  return Polynomial(Polynomial::Atom{number + 1, nullptr});
}

Polynomial SymbolicRun::evaluate(const Polynomial &polynomial, Iteration &in) {
  return polynomial.map([&](const Polynomial::Atom &atom) { return valueOf(atom.value, in); });
}

Polynomial SymbolicRun::valueOf(Value *value, Iteration &in) {
  if (const auto *number = dyn_cast<ConstantInt>(value); number && isNumber(number->getType()))
    return Polynomial(number->getSExtValue());
  if (in.loop && !in.loop->defines(value))
    return valueOf(value, *in.parent);
  if (in.loop && value == in.loop->counter)
    return in.counter;
  if (const auto found = in.values.find(value); found != in.values.end())
    return found->second;
  const SaveAndRestore deeper(depth, depth + 1);
  auto *instruction = dyn_cast<Instruction>(value);
  Polynomial result =
      instruction && depth < deepest ? execute(*instruction, in) : unknown({{value, &in}, 0, {}});
  return in.values[value] = std::move(result);
}

Polynomial SymbolicRun::execute(Instruction &instruction, Iteration &in) {
  if (auto *load = dyn_cast<LoadInst>(&instruction); load && load->isSimple())
    return executeLoad(*load, in);
  if (isa<PHINode, AllocaInst>(instruction) || instruction.mayReadOrWriteMemory())
    return unknown({{&instruction, &in}, 0, {}});
  if (isNumber(instruction.getType())) {
    const Polynomial sum = facts.polynomials.of(&instruction);
    if (sum.coefficient(&instruction).isZero())
      return evaluate(sum, in);
  } else if (isa<GetElementPtrInst>(instruction)) {
    if (const auto [root, offset] = facts.polynomials.addressOf(&instruction); root != &instruction)
      return valueOf(root, in) + evaluate(offset, in);
  }
  std::vector<Polynomial> operands;
  for (Value *operand : instruction.operand_values())
    operands.push_back(valueOf(operand, in));
  if (std::optional<Polynomial> folded = fold(instruction, operands, in))
    return *folded;

  const auto *compare = dyn_cast<CmpInst>(&instruction);
  const bool saysAll = isa<BinaryOperator, CastInst, CmpInst, SelectInst, CallInst>(instruction);
  std::vector<Terms> terms;
  terms.reserve(operands.size());
  for (const Polynomial &operand : operands)
    terms.push_back(operand.terms());
  if (instruction.isCommutative() && terms[1] < terms[0])
    std::swap(terms[0], terms[1]);
  return unknown({{instruction.getType(), saysAll ? nullptr : &instruction},
                  (instruction.getOpcode() << 8U) | (compare ? compare->getPredicate() : 0U),
                  terms});
}

bool SymbolicRun::isUnchanged(const LoadInst &load, const CountedLoop *scope) {
  const auto [place, isNew] = unchanged.try_emplace({&load, scope});
  if (isNew)
    place->second = facts.memory.isUnchanged(load, scope, Assume::Disjoint);
  return place->second;
}

/// An address gives one value for as long as nothing stores to its array.
Polynomial SymbolicRun::executeLoad(LoadInst &load, Iteration &in) {
  const Iteration *lasting = &in;
  while (lasting && isUnchanged(load, lasting->loop))
    lasting = lasting->parent;
  return unknown({{load.getType(), lasting, lasting ? &load : nullptr},
                  0,
                  {valueOf(load.getPointerOperand(), in).terms()}});
}

Polynomial SymbolicRun::addressOf(const Access &access, Iteration &in) {
  const Object &object = *access.object;
  if (const auto place = object.capture ? object.capture->placeInStorage() : std::nullopt)
    return unknown({{place->first}, 0, {}}) + Polynomial(place->second) +
           evaluate(access.offset.value_or(Polynomial()), in);
  const Polynomial root = object.kind == Object::Kind::Private
                              ? unknown({{&object, &in.of(object.scope)}, 0, {}})
                              : valueOf(object.root, in);
  return root + evaluate(access.offset.value_or(Polynomial()), in);
}

std::optional<SymbolicRun::PathCondition> SymbolicRun::pathTo(const BasicBlock *block,
                                                              Iteration &in) {
  // Long straight code is skipped without recursion.
  const auto isFirst = [&](const BasicBlock *above) {
    return !above || (in.loop && above == in.loop->cycle->getHeader());
  };
  const BasicBlock *top = block;
  while (!in.paths.contains(top) && !isFirst(facts.nest.dominatorOf(top)) &&
         after.dominates(top, facts.nest.dominatorOf(top)))
    top = facts.nest.dominatorOf(top);
  const auto found = in.paths.find(top);
  const std::optional<PathCondition> path = found != in.paths.end() ? found->second
                                            : isFirst(facts.nest.dominatorOf(top))
                                                ? in.condition
                                                : findPath(top, in);
  return in.paths[block] = path;
}

std::optional<SymbolicRun::PathCondition>
SymbolicRun::pathAlong(const BasicBlock *from, const BasicBlock *to, Iteration &in) {
  const std::optional<PathCondition> before = pathTo(from, in);
  const Instruction *end = from->getTerminator();
  if (!before || end->getNumSuccessors() == 1 || facts.nest.loopAt(from))
    return before;
  const Polynomial tested = valueOf(end->getOperand(0), in);
  if (tested.asConstant()) {
    const BasicBlock *taken = end->getSuccessor(tested.isZero() ? 1 : 0);
    if (const auto *choice = dyn_cast<SwitchInst>(end)) {
      const APInt value(choice->getCondition()->getType()->getIntegerBitWidth(),
                        tested.constantTerm(), true, true);
      taken = choice->findCaseValue(ConstantInt::get(end->getContext(), value))->getCaseSuccessor();
    }
    return taken == to ? before : std::nullopt;
  }
  const void *side = isa<BranchInst>(end) ? nullptr : to;
  return unknown({{this, side}, (2 * *before) + (end->getSuccessor(0) == to), {tested.terms()}})
      .atoms()
      .begin()
      ->order;
}

/// For a block that only some paths from its dominator reach.
std::optional<SymbolicRun::PathCondition> SymbolicRun::findPath(const BasicBlock *block,
                                                                Iteration &in) {
  const auto unrelated = [&] { return unknown({{block, &in}, 0, {}}).atoms().begin()->order; };
  const SaveAndRestore deeper(depth, depth + 1);
  // A jump back to the block may ask for it again.
  in.paths[block] = unrelated();
  std::optional<PathCondition> found;
  for (const BasicBlock *from : predecessors(block)) {
    if (facts.nest.dominates(block, from))
      continue;
    const auto path = depth < deepest ? pathAlong(from, block, in) : unrelated();
    if (path)
      found = found && found != path ? unrelated() : path;
  }
  return in.paths[block] = found;
}

} // namespace gangway
