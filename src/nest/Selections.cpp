#include "nest/Selections.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {
namespace {

bool orders(Value *condition, Value *first, Value *second) {
  const auto *compare = dyn_cast<CmpInst>(condition);
  const auto isCompared = [&](Value *value) {
    return any_of(compare->operand_values(), [&](const Value *operand) {
      return withoutRealCasts(operand) == withoutRealCasts(value);
    });
  };
  return compare && !compare->isEquality() && first != second && isCompared(first) &&
         isCompared(second);
}

/// The operand of a chain of `and`, or else of `or`, that orders the two values.
Use *orderingIn(Value *chain, bool isAnd, Value *first, Value *second) {
  if (!chain->hasOneUse() || !(isAnd ? match(chain, m_LogicalAnd()) : match(chain, m_LogicalOr())))
    return nullptr;
  for (Use &operand : cast<User>(chain)->operands())
    if (Use *found =
            orders(operand, first, second) ? &operand : orderingIn(operand, isAnd, first, second))
      return found;
  return nullptr;
}

void separateConditions(SelectInst &select) {
  for (const bool isAnd : {true, false})
    if (Use *ordering = orderingIn(select.getCondition(), isAnd, select.getTrueValue(),
                                   select.getFalseValue())) {
      IRBuilder<> builder(&select);
      Instruction *extremum = builder.Insert(select.clone());
      extremum->setOperand(0, *ordering);
      ordering->set(builder.getInt1(isAnd));
      // The comparison may have kept the other conditions from being looked at.
      select.setCondition(builder.CreateFreeze(select.getCondition()));
      select.setOperand(isAnd ? 1 : 2, extremum);
      return;
    }
}

/// SimplifyCFG leaves a branch around `arm` where more ways than these two meet.
void flatten(BasicBlock &arm) {
  BasicBlock *test = arm.getSinglePredecessor();
  BasicBlock *join = arm.getSingleSuccessor();
  auto *branch = test && join ? dyn_cast<BranchInst>(test->getTerminator()) : nullptr;
  if (!branch || !is_contained(successors(test), join) ||
      !all_of(drop_end(arm), IsaPred<FPExtInst, FPTruncInst>) ||
      none_of(join->phis(), [&](PHINode &phi) {
        return orders(branch->getCondition(), phi.getIncomingValueForBlock(&arm),
                      phi.getIncomingValueForBlock(test));
      }))
    return;
  test->splice(branch->getIterator(), &arm, arm.begin(), arm.getTerminator()->getIterator());
  IRBuilder<> builder(branch);
  const bool isTaken = branch->getSuccessor(0) == &arm;
  for (PHINode &phi : join->phis()) {
    Value *along = phi.getIncomingValueForBlock(&arm);
    Value *around = phi.getIncomingValueForBlock(test);
    if (along != around)
      phi.setIncomingValueForBlock(test, builder.CreateSelect(branch->getCondition(),
                                                              isTaken ? along : around,
                                                              isTaken ? around : along));
  }
  ReplaceInstWithInst(branch, BranchInst::Create(join));
  DeleteDeadBlock(&arm, nullptr, true);
}

} // namespace

const Value *withoutRealCasts(const Value *value) {
  while (isa<FPExtInst, FPTruncInst>(value))
    value = cast<CastInst>(value)->getOperand(0);
  return value;
}

void exposeExtrema(Function &function) {
  for (BasicBlock &block : make_early_inc_range(function))
    flatten(block);
  for (Instruction &instruction : instructions(function))
    if (auto *select = dyn_cast<SelectInst>(&instruction))
      separateConditions(*select);
}

} // namespace gangway
