#include "region/Changes.h"

#include "nest/Nest.h"
#include "nest/Raise.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {

Changes::Changes(const Region &region)
    : region(region), dominators(*region.function), cycles(dominators) {
  const TargetLibraryInfoImpl known(region.function->getParent()->getTargetTriple());
  TargetLibraryInfo library(known);
  AssumptionCache assumptions(*region.function);
  ScalarEvolution evolution(*region.function, library, assumptions, dominators, cycles);
  for (const Loop *loop : cycles.getLoopsInPreorder())
    // People write a loop of one iteration to have one thread run it. Its test then runs twice.
    if (const unsigned tests = evolution.getSmallConstantMaxTripCount(loop);
        isDeclaredIndependent(region, *loop) && loop->getLoopLatch() && (tests == 0 || tests > 2))
      independent.insert(loop);
}

bool Changes::isVouchedFor(const CallBase &call, const LoadInst &load) const {
  if (isa<IntrinsicInst>(call))
    return false;
  for (const Loop *loop = cycles.getLoopFor(call.getParent()); loop; loop = loop->getParentLoop())
    if (independent.contains(loop) && loop->contains(&load) &&
        dominators.dominates(load.getParent(), loop->getLoopLatch()))
      return true;
  return false;
}

bool Changes::calleesMayChange(const LoadInst &load, const Capture &parent) const {
  return (!parent.variable.neverCaptured || isa<Constant>(objectOf(parent.address))) &&
         any_of(instructions(*region.function), [&](const Instruction &each) {
           const auto *call = dyn_cast<CallBase>(&each);
           return mayNameGlobals(each) && !call->onlyReadsMemory() && !call->doesNotReturn() &&
                  !isVouchedFor(*call, load);
         });
}

bool Changes::mayChange(const LoadInst &load, const Capture &parent,
                        std::optional<std::int64_t> offset, Assume assume) const {
  const DataLayout &layout = load.getDataLayout();
  const auto sizeOf = [&](Type *type) {
    return static_cast<std::int64_t>(layout.getTypeStoreSize(type));
  };
  const auto mayWriteAt = [&](const Value *address, Type *type) {
    SmallVector<const Value *> roots;
    getUnderlyingObjects(address, roots, nullptr, 0);
    if (roots.size() != 1)
      return !parent.variable.closure || any_of(roots, [&](const Value *each) {
        return region.inputOf(each) && region.inputOf(each)->capture == &parent;
      });
    const Value *root = roots.front();
    const Input *input = region.inputOf(root);
    // A declared object is not the parent, unless that is itself reached by a pointer.
    const bool isOtherObject = isa<Constant>(root) ? root != objectOf(parent.address)
                                                   : input && input->capture != &parent &&
                                                         input->capture->variable.noAlias;
    // A pointer or a reference to integers may lead into it, unless those are in a structure.
    const bool isArrayOfNumbers =
        input && input->capture &&
        input->capture->variable.element.category != ElementType::Category::Other;
    const bool mayLeadThere =
        !parent.variable.noAlias && load.getType()->isIntegerTy() && type &&
        (!isArrayOfNumbers || parent.variable.element.category != ElementType::Category::Other);
    if (isa<AllocaInst>(root) || (isOtherObject && !parent.parent && !mayLeadThere))
      return false;
    std::int64_t at = 0;
    if (offset && type && input && input->capture == &parent &&
        GetPointerBaseWithConstantOffset(address, at, layout) == root)
      return at < *offset + sizeOf(load.getType()) && *offset < at + sizeOf(type);
    // Some other array is not taken to hold a lambda's own members.
    return (input && input->capture == &parent) ||
           (!parent.variable.closure && (!type || type->isAggregateType() ||
                                         (type == load.getType() && assume == Assume::Nothing)));
  };
  // The pointer may lead to a scalar that is being changed in a register.
  if (load.getType()->isIntegerTy() && any_of(region.captures, [&](const Capture &each) {
        return each.inRegisters && each.isAssigned && each.mayBePresent &&
               (parent.parent || parent.isHandle() || !each.variable.noAlias) &&
               each.variable.element.category != ElementType::Category::Real &&
               static_cast<std::int64_t>(each.variable.element.bytes) == sizeOf(load.getType());
      }))
    return true;
  return any_of(instructions(*region.function), [&](const Instruction &each) {
    if (const auto *call = dyn_cast<CallBase>(&each))
      return hasEffect(each) && !call->doesNotReturn() && !call->onlyAccessesInaccessibleMemory() &&
             !isVouchedFor(*call, load) && any_of(call->args(), [&](const Use &argument) {
               return argument->getType()->isPointerTy() &&
                      !call->onlyReadsMemory(argument.getOperandNo()) &&
                      mayWriteAt(argument, nullptr);
             });
    if (isa<StoreInst>(each))
      return mayWriteAt(each.getOperand(1), each.getOperand(0)->getType());
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(each) &&
           mayWriteAt(each.getOperand(0), each.getOperand(1)->getType());
  });
}

} // namespace gangway
