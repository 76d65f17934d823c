#include "nest/CountedLoops.h"

#include "nest/Operations.h"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {
namespace {

using Builder = IRBuilder<InstSimplifyFolder>;

struct LoopCount {
  PHINode *counter;
  Value *trips;
};

/// A header phi that grows by `scale * step` in each iteration: in bytes, if it is a pointer.
struct Induction {
  PHINode *phi;
  Value *step;
  std::int64_t scale;
  bool signedExact = false;   ///< It never wraps as a signed number.
  bool unsignedExact = false; ///< Nor as an unsigned one.
};

/// The loop goes on while `induction predicate bound`.
struct Test {
  Induction induction;
  CmpInst::Predicate predicate;
  Value *bound;
  bool zeroExtended; ///< How the induction is widened for the comparison, or read by it.
};

/// Whether `instruction` only says something about the loop's body.
bool isAnnotation(const Instruction &instruction) {
  return instruction.isLifetimeStartOrEnd() || isOperation(&instruction, Operation::LoopTag) ||
         isOperation(&instruction, Operation::ArrayReduction);
}

class Counter {
public:
  Counter(Loop &loop, bool boundsAreFixed, IsUnchanged isUnchanged)
      : loop(loop), header(loop.getHeader()), preheader(loop.getLoopPreheader()),
        boundsAreFixed(boundsAreFixed), isUnchanged(isUnchanged),
        builder(header->getContext(), InstSimplifyFolder(header->getDataLayout())) {}

  void run(LoopInfo &loops, function_ref<bool(const PHINode &)> staysCarried);

private:
  bool canHoist(Value *value, bool promised) const;
  void hoist(Value *value);
  std::optional<Induction> inductionOf(Value *value, bool promised) const;
  std::optional<Test> findTest() const;
  Value *widen(Value *value, bool isUnsigned);
  Value *stepOf(const Induction &induction);
  Value *emitTrips(const Test &test);
  BasicBlock *moveHeaderIntoBody(LoopInfo &loops);
  void replace(const Induction &induction, const LoopCount &count, BasicBlock *body);

  Loop &loop;
  BasicBlock *header;
  BasicBlock *preheader;
  BasicBlock *exit = nullptr;
  bool boundsAreFixed;
  IsUnchanged isUnchanged;
  Builder builder;
  DenseMap<Value *, Value *> zeroExtensions; ///< Those in the preheader.
};

/// C++20 makes an iterator's `!=` from its `==`, and its `<` from its `<=>`.
void compareDirectly(BranchInst &branch) {
  Value *written = branch.getCondition();
  Value *negated = nullptr;
  const bool isNegated = match(written, m_Not(m_Value(negated)));
  auto *compare = dyn_cast<ICmpInst>(isNegated ? negated : written);
  if (!compare)
    return;
  CmpInst::Predicate predicate =
      isNegated ? compare->getInversePredicate() : compare->getPredicate();
  Value *left = nullptr;
  Value *right = nullptr;
  CmpPredicate less;
  const auto order =
      m_Select(m_SpecificICmp(CmpInst::ICMP_EQ, m_Value(left), m_Value(right)), m_Zero(),
               m_Select(m_ICmp(less, m_Deferred(left), m_Deferred(right)), m_AllOnes(), m_One()));
  if (!compare->isUnsigned() && match(compare, m_ICmp(m_SExtOrSelf(order), m_Zero())) &&
      ICmpInst::isLT(less)) {
    predicate = CmpInst::isUnsigned(less) ? ICmpInst::getUnsignedPredicate(predicate) : predicate;
  } else if (isNegated) {
    left = compare->getOperand(0);
    right = compare->getOperand(1);
  } else {
    return;
  }
  branch.setCondition(IRBuilder<>(&branch).CreateICmp(predicate, left, right));
  RecursivelyDeleteTriviallyDeadInstructions(written);
}

bool Counter::canHoist(Value *value, bool promised) const {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction))
    return true;
  if (isa<PHINode, AllocaInst>(instruction) ||
      !all_of(instruction->operands(), [&](Value *each) { return canHoist(each, promised); }))
    return false;
  const bool alwaysRuns = instruction->getParent() == header;
  if (auto *load = dyn_cast<LoadInst>(instruction))
    return load->isSimple() && (promised || (alwaysRuns && isUnchanged(*load, loop)));
  if (instruction->mayReadOrWriteMemory())
    return promised && alwaysRuns;
  return promised || alwaysRuns || isSafeToSpeculativelyExecute(instruction);
}

void Counter::hoist(Value *value) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction))
    return;
  for (Value *operand : instruction->operands())
    hoist(operand);
  instruction->moveBefore(preheader->getTerminator()->getIterator());
}

std::optional<Induction> Counter::inductionOf(Value *value, bool promised) const {
  auto *phi = dyn_cast<PHINode>(value);
  if (!phi || phi->getParent() != header || !phi->getType()->isIntOrPtrTy() ||
      phi->getType()->getScalarSizeInBits() > 64)
    return std::nullopt;
  Value *next = phi->getIncomingValueForBlock(loop.getLoopLatch());
  Induction induction{phi, nullptr, 1};
  const auto widened = m_ZExtOrSExt(m_Specific(phi));
  auto *offset = dyn_cast<GetElementPtrInst>(next);
  if (match(next, m_c_Add(m_Specific(phi), m_Value(induction.step))) ||
      match(next, m_Trunc(m_c_Add(widened, m_Value(induction.step))))) {
    induction.scale = 1;
  } else if (match(next, m_Sub(m_Specific(phi), m_Value(induction.step))) ||
             match(next, m_Trunc(m_Sub(widened, m_Value(induction.step))))) {
    induction.scale = -1;
  } else if (offset && offset->getPointerOperand() == phi && offset->getNumIndices() == 1) {
    induction.step = offset->getOperand(1);
    induction.scale = static_cast<std::int64_t>(
        header->getDataLayout().getTypeAllocSize(offset->getSourceElementType()));
  } else {
    return std::nullopt;
  }
  if (induction.step->getType()->getScalarSizeInBits() > 64 || !canHoist(induction.step, promised))
    return std::nullopt;
  induction.signedExact = isa<BinaryOperator>(next) && cast<Instruction>(next)->hasNoSignedWrap();
  return induction;
}

std::optional<Test> Counter::findTest() const {
  auto *branch = dyn_cast<BranchInst>(header->getTerminator());
  auto *compare = branch ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (!compare || compare->getOperand(0)->getType()->getScalarSizeInBits() > 64)
    return std::nullopt;
  for (const unsigned side : {0U, 1U}) {
    Value *tested = compare->getOperand(side);
    Value *bound = compare->getOperand(1 - side);
    const bool widened = isa<SExtInst, ZExtInst>(tested);
    std::optional<Induction> induction =
        inductionOf(widened ? cast<CastInst>(tested)->getOperand(0) : tested, boundsAreFixed);
    if (!induction || !canHoist(bound, boundsAreFixed))
      continue;
    CmpInst::Predicate predicate = side ? compare->getSwappedPredicate() : compare->getPredicate();
    if (branch->getSuccessor(0) == exit)
      predicate = CmpInst::getInversePredicate(predicate);

    const auto *constant = dyn_cast<ConstantInt>(induction->step);
    const std::int64_t step = constant ? constant->getSExtValue() * induction->scale : 0;
    const bool rising = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate);
    if (predicate == CmpInst::ICMP_EQ || (constant && step == 0) ||
        (predicate == CmpInst::ICMP_NE ? !constant : constant && rising != (step > 0)))
      return std::nullopt;
    // Unless it is promised, a narrow variable must be unable to wrap round and miss its bound.
    const bool wide =
        induction->phi->getType()->isPointerTy() || induction->phi->getType()->isIntegerTy(64);
    // One that meets every value could miss it only in a loop that never ends.
    const bool stopsInTime = !widened && std::abs(step) == 1 && predicate != CmpInst::ICMP_NE;
    const bool sameSign = !CmpInst::isUnsigned(predicate) || step > 0;
    const bool cannotWrap = (induction->signedExact && sameSign) || (wide && step > 0);
    if (!boundsAreFixed && !stopsInTime && !cannotWrap)
      return std::nullopt;
    const bool zeroExtended = widened ? isa<ZExtInst>(tested) : CmpInst::isUnsigned(predicate);
    if (predicate != CmpInst::ICMP_NE && !induction->signedExact)
      (zeroExtended ? induction->unsignedExact : induction->signedExact) = true;
    return Test{*induction, predicate, bound, zeroExtended};
  }
  return std::nullopt;
}

Value *Counter::widen(Value *value, bool isUnsigned) {
  if (value->getType()->isPointerTy())
    return builder.CreatePtrToInt(value, builder.getInt64Ty());
  // Polynomials would take two extensions of one value for two unknowns.
  if (Value *known = isUnsigned ? zeroExtensions.lookup(value) : nullptr)
    return known;
  Value *wide = builder.CreateIntCast(value, builder.getInt64Ty(), !isUnsigned);
  if (isUnsigned && builder.GetInsertBlock() == preheader)
    zeroExtensions[value] = wide;
  return wide;
}

Value *Counter::stepOf(const Induction &induction) {
  hoist(induction.step);
  builder.SetInsertPoint(preheader->getTerminator());
  return builder.CreateMul(widen(induction.step, false), builder.getInt64(induction.scale));
}

Value *Counter::emitTrips(const Test &test) {
  hoist(test.bound);
  Value *step = stepOf(test.induction);
  Value *start = test.induction.phi->getIncomingValueForBlock(preheader);
  if (!start->getType()->isPointerTy())
    start = builder.CreateIntCast(start, test.bound->getType(), !test.zeroExtended);
  const bool isUnsigned = CmpInst::isUnsigned(test.predicate);
  Value *first = widen(start, isUnsigned);
  Value *bound = widen(test.bound, isUnsigned);

  const bool falling = test.predicate == CmpInst::ICMP_NE
                           ? cast<ConstantInt>(step)->isNegative()
                           : ICmpInst::isGT(test.predicate) || ICmpInst::isGE(test.predicate);
  if (falling) {
    std::swap(first, bound);
    step = builder.CreateNeg(step);
  }
  Value *distance = builder.CreateSub(bound, first);
  if (test.predicate == CmpInst::ICMP_NE && !test.induction.signedExact &&
      !start->getType()->isPointerTy())
    distance = widen(builder.CreateTrunc(distance, test.induction.phi->getType()), true);
  const bool constantStep = isa<Constant>(step);
  if (!constantStep)
    step = builder.CreateBinaryIntrinsic(Intrinsic::smax, step, builder.getInt64(1));
  const bool inclusive = CmpInst::isNonStrictPredicate(test.predicate);
  Value *trips = builder.CreateSDiv(
      builder.CreateAdd(distance, builder.CreateSub(step, builder.getInt64(inclusive ? 0 : 1))),
      step);
  // A difference of unsigned 64-bit numbers has no sign to show that the loop is empty.
  if (isUnsigned && start->getType()->isIntegerTy(64))
    trips = builder.CreateSelect(builder.CreateICmp(test.predicate, start, test.bound), trips,
                                 builder.getInt64(0));
  return trips;
}

/// Leaves only phis in the header. What else it computed is done in the body, and again after the
/// loop. Returns the body's entry.
BasicBlock *Counter::moveHeaderIntoBody(LoopInfo &loops) {
  FoldSingleEntryPHINodes(exit);
  BasicBlock *body =
      SplitBlock(header, header->getFirstNonPHIIt(), static_cast<DominatorTree *>(nullptr), &loops);
  auto *branch = cast<BranchInst>(body->getTerminator());
  ReplaceInstWithInst(
      branch, BranchInst::Create(branch->getSuccessor(branch->getSuccessor(0) == exit ? 1 : 0)));
  const BasicBlock::iterator position = exit->begin();
  ValueToValueMapTy copies;
  for (Instruction &instruction : *body) {
    if (instruction.getType()->isVoidTy())
      continue;
    Instruction *again = instruction.clone();
    again->insertBefore(position);
    RemapInstruction(again, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
    copies[&instruction] = again;
    instruction.replaceUsesWithIf(
        again, [&](Use &use) { return !loop.contains(cast<Instruction>(use.getUser())); });
  }
  return body;
}

void Counter::replace(const Induction &induction, const LoopCount &count, BasicBlock *body) {
  PHINode *phi = induction.phi;
  Value *start = phi->getIncomingValueForBlock(preheader);
  Value *step = stepOf(induction);
  Type *type = phi->getType();

  builder.SetInsertPoint(exit->begin());
  Value *travel = builder.CreateMul(
      builder.CreateBinaryIntrinsic(Intrinsic::smax, count.trips, builder.getInt64(0)), step);
  Value *last = type->isPointerTy() ? builder.CreatePtrAdd(start, travel)
                                    : builder.CreateAdd(start, builder.CreateTrunc(travel, type));
  // An enclosing loop may find its own induction in this sum.
  if (auto *sum = dyn_cast<BinaryOperator>(last);
      sum && sum->getParent() == exit && sum->getOperand(0) == start && isa<PHINode>(start))
    sum->setHasNoSignedWrap(induction.signedExact);
  phi->replaceUsesWithIf(
      last, [&](Use &use) { return !loop.contains(cast<Instruction>(use.getUser())); });

  builder.SetInsertPoint(body->begin());
  travel = builder.CreateMul(count.counter, step);
  Value *current =
      type->isPointerTy()
          ? builder.CreatePtrAdd(start, travel)
          : builder.CreateTrunc(builder.CreateAdd(widen(start, induction.unsignedExact), travel),
                                type, "", induction.unsignedExact, induction.signedExact);
  phi->replaceAllUsesWith(current);
  phi->eraseFromParent();
}

void Counter::run(LoopInfo &loops, function_ref<bool(const PHINode &)> staysCarried) {
  exit = loop.getExitBlock();
  if (!preheader || !loop.getLoopLatch() || loop.getExitingBlock() != header || !exit ||
      !exit->getSinglePredecessor())
    return;
  if (auto *branch = dyn_cast<BranchInst>(header->getTerminator()))
    compareDirectly(*branch);
  const std::optional<Test> test = findTest();
  if (!test || any_of(*header, [&](Instruction &each) {
        return each.mayHaveSideEffects() && !isAnnotation(each) &&
               (each.use_empty() || !canHoist(&each, boundsAreFixed));
      }))
    return;
  for (Instruction &instruction : make_early_inc_range(*header))
    if (instruction.mayHaveSideEffects() && !isAnnotation(instruction))
      hoist(&instruction);

  // A variable that only counts is a reduction, and is left as one.
  std::vector<Induction> inductions{test->induction};
  for (PHINode &phi : header->phis()) {
    const auto usesInside = [&](Value *value) {
      return count_if(value->users(),
                      [&](User *user) { return loop.contains(cast<Instruction>(user)); });
    };
    const std::optional<Induction> induction = inductionOf(&phi, false);
    if (induction && &phi != test->induction.phi && !staysCarried(phi) &&
        (phi.getType()->isPointerTy() ||
         usesInside(&phi) + usesInside(phi.getIncomingValueForBlock(loop.getLoopLatch())) > 2))
      inductions.push_back(*induction);
  }

  builder.SetCurrentDebugLocation(header->getTerminator()->getDebugLoc());
  Value *trips = emitTrips(*test);
  for (const Induction &induction : inductions)
    hoist(induction.step);
  BasicBlock *body = moveHeaderIntoBody(loops);
  builder.SetInsertPoint(header->begin());
  const LoopCount count{builder.CreatePHI(builder.getInt64Ty(), 2, "counter"), trips};
  addTag(*count.counter, tags::counter);
  IRBuilder<> plain(loop.getLoopLatch()->getTerminator());
  count.counter->addIncoming(plain.getInt64(0), preheader);
  count.counter->addIncoming(plain.CreateNSWAdd(count.counter, plain.getInt64(1)),
                             loop.getLoopLatch());
  plain.SetInsertPoint(header->getTerminator());
  ReplaceInstWithInst(header->getTerminator(),
                      BranchInst::Create(body, exit, plain.CreateICmpSLT(count.counter, trips)));
  for (const Induction &induction : inductions)
    replace(induction, count, body);
}

} // namespace

void countLoop(Loop &loop, LoopInfo &loops, bool boundsAreFixed, IsUnchanged isUnchanged,
               function_ref<bool(const PHINode &)> staysCarried) {
  Counter(loop, boundsAreFixed, isUnchanged).run(loops, staysCarried);
}

PHINode *counterOf(BasicBlock &header) {
  for (PHINode &phi : header.phis())
    if (hasTag(&phi, tags::counter))
      return &phi;
  return nullptr;
}

ICmpInst &testOf(PHINode &counter) {
  return *cast<ICmpInst>(counter.getParent()->getTerminator()->getOperand(0));
}

} // namespace gangway
