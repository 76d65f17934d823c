#include "lower/LateWaits.h"

#include "abi/gangway_abi.h"
#include "plan/Plan.h"
#include "support/Calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gangway {
namespace {

constexpr StringLiteral lateEnd = "gw_end_late";
/// Marks the gw_begin of a construct that runs after earlier ones, and then waits for them too.
constexpr StringLiteral takesOver = "gw.takes_over";

/// Anything else that a kernel reaches might be memory that the host shares.
bool reachesOnlyItsData(const Facts &facts) {
  return none_of(facts.nest.region.captures, std::mem_fn(&Capture::isOnDevice)) &&
         all_of(facts.memory.objects, [](const Object &object) {
           return object.kind == Object::Kind::Captured || object.kind == Object::Kind::Private;
         });
}

/// Whether neither another thread nor the world outside could learn of the instruction.
bool isQuiet(const Instruction &instruction) {
  if (instruction.isVolatile() || instruction.isAtomic())
    return false;
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return call->willReturn() &&
           (call->onlyAccessesArgMemory() || call->isAssumeLikeIntrinsic() ||
            is_contained({Intrinsic::stacksave, Intrinsic::stackrestore}, call->getIntrinsicID()));
  return !isa<CallBase>(instruction) &&
         (!instruction.isTerminator() || isa<BranchInst, SwitchInst>(instruction));
}

/// The first instruction from `start` to the end of its block that is not quiet, or null.
Instruction *firstLoud(Instruction *start) {
  while (start && isQuiet(*start))
    start = start->getNextNode();
  return start;
}

/// The blocks from whose start some quiet path leads to a construct that takes over.
SetVector<BasicBlock *> findApproaches(Function &function) {
  SetVector<BasicBlock *> approaches;
  for (BasicBlock &block : function)
    if (const Instruction *loud = firstLoud(&block.front()); loud && loud->hasMetadata(takesOver))
      approaches.insert(&block);
  for (size_t next = 0; next < approaches.size(); ++next)
    for (BasicBlock *before : predecessors(approaches[next]))
      if (!firstLoud(&before->front()))
        approaches.insert(before);
  return approaches;
}

void moveWaitsIn(Function &function, ArrayRef<CallInst *> ends) {
  const SetVector<BasicBlock *> approaches = findApproaches(function);
  const auto isApproach = [&](BasicBlock *block) { return approaches.contains(block); };
  SetVector<BasicBlock *> owing; // At their ends, a wait may be owed.
  for (CallInst *end : ends) {
    const Instruction *loud = firstLoud(end->getNextNode());
    Value *record = end->getArgOperand(0);
    IRBuilder<> builder(end);
    if (loud ? !loud->hasMetadata(takesOver) : none_of(successors(end->getParent()), isApproach)) {
      callExternal(builder, "gw_end", builder.getVoidTy(), {record});
      end->eraseFromParent();
      continue;
    }
    if (!loud)
      owing.insert(end->getParent());
    const auto begin = find_if(record->users(), [](const User *user) {
      return cast<Instruction>(user)->hasMetadata(takesOver);
    });
    builder.SetInsertPoint(cast<Instruction>(*begin)->getNextNode());
    callExternal(builder, "gw_begin_late", builder.getVoidTy(), {record});
  }
  SetVector<std::pair<BasicBlock *, BasicBlock *>> exits;
  for (size_t next = 0; next < owing.size(); ++next)
    for (BasicBlock *after : successors(owing[next]))
      if (!isApproach(after))
        exits.insert({owing[next], after});
      else if (!firstLoud(&after->front()))
        owing.insert(after);
  for (const auto &[from, to] : exits) {
    IRBuilder<> builder(SplitBlockPredecessors(to, {from}, ".settle")->getTerminator());
    builder.SetCurrentDebugLocation(from->getTerminator()->getDebugLoc());
    callExternal(builder, "gw_settle", builder.getVoidTy(), {});
  }
}

} // namespace

void endCompute(Construct &construct, const Facts &facts, const LowerOptions &options) {
  const Region &region = facts.nest.region;
  const Directive &directive = region.directive();
  const bool isPlain = (options.targets & (GW_TARGET_GPU | GW_TARGET_EMU)) && !directive.async &&
                       !directive.condition && !directive.self && !region.isStepped &&
                       !options.compares && !options.checksCopies;
  if (isPlain)
    construct.begin->setMetadata(takesOver, MDNode::get(construct.begin->getContext(), {}));
  if (isPlain && reachesOnlyItsData(facts)) {
    const auto [data, count] = construct.dataTable();
    construct.call(lateEnd, nullptr, {data, count});
  } else {
    construct.call("gw_end");
  }
}

void moveWaits(Module &module, const LowerOptions & /*options*/, Diagnostics & /*diagnostics*/) {
  Function *end = module.getFunction(lateEnd);
  if (!end)
    return;
  MapVector<Function *, SmallVector<CallInst *>> ends;
  for (User *user : end->users())
    ends[cast<CallInst>(user)->getFunction()].push_back(cast<CallInst>(user));
  for (const auto &[function, calls] : ends)
    moveWaitsIn(*function, calls);
}

} // namespace gangway
