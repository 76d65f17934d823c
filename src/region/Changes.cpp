#include "region/Changes.h"

#include "markers/Check.h"
#include "nest/Nest.h"
#include "nest/Raise.h"
#include "nest/Simplify.h"
#include "support/ControlFlow.h"
#include "target/Records.h"

#include <llvm/ADT/StringExtras.h>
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

bool Changes::trusts(CallBase &call, const LoadInst &load, const Capture &parent,
                     std::optional<std::int64_t> offset) {
  if (!offset || !isa<CallInst>(call) || isa<IntrinsicInst>(call))
    return false;
  for (const Loop *loop = cycles.getLoopFor(call.getParent()); loop; loop = loop->getParentLoop())
    if (independent.contains(loop) && loop->contains(&load) &&
        dominators.dominates(load.getParent(), loop->getLoopLatch())) {
      trusted[&load].push_back({&call, &parent, *offset, load.getType()});
      return true;
    }
  return false;
}

void Changes::relyOn(const LoadInst &load, TrustedCalls &calls) const {
  for (const TrustedCall &each : trusted.lookup(&load))
    if (!is_contained(calls, each))
      calls.push_back(each);
}

bool Changes::calleesMayChange(const LoadInst &load, const Capture &parent,
                               std::optional<std::int64_t> offset) {
  return (!parent.variable.neverCaptured || isa<Constant>(objectOf(parent.address))) &&
         any_of(instructions(*region.function), [&](Instruction &each) {
           auto *call = dyn_cast<CallBase>(&each);
           return mayNameGlobals(each) && !call->onlyReadsMemory() && !call->doesNotReturn() &&
                  !trusts(*call, load, parent, offset);
         });
}

bool Changes::mayChange(const LoadInst &load, const Capture &parent,
                        std::optional<std::int64_t> offset, Assume assume) {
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
  return any_of(instructions(*region.function), [&](Instruction &each) {
    if (auto *call = dyn_cast<CallBase>(&each)) {
      const auto mayWriteThrough = [&](const Use &argument) {
        return argument->getType()->isPointerTy() &&
               !call->onlyReadsMemory(argument.getOperandNo()) && mayWriteAt(argument, nullptr);
      };
      return hasEffect(each) && !call->doesNotReturn() && !call->onlyAccessesInaccessibleMemory() &&
             any_of(call->args(), mayWriteThrough) && !trusts(*call, load, parent, offset);
    }
    if (isa<StoreInst>(each))
      return mayWriteAt(each.getOperand(1), each.getOperand(0)->getType());
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(each) &&
           mayWriteAt(each.getOperand(0), each.getOperand(1)->getType());
  });
}

void checkTrustedCalls(Region &region, const TrustedCalls &calls) {
  Function &function = *region.function;
  Module &module = *function.getParent();
  IRBuilder<> entry(&*function.getEntryBlock().getFirstInsertionPt());
  for (const auto &[handle, parent, offset, type] : calls) {
    auto *call = cast_or_null<CallInst>(handle);
    if (!call)
      continue;
    Value *place =
        offsetBy(entry, region.read(entry, {Input::Kind::Data, entry.getPtrTy(), parent}), offset);
    IRBuilder<> builder(call);
    Value *before = builder.CreateLoad(type, place);
    builder.SetInsertPoint(call->getParent(), std::next(call->getIterator()));
    builder.SetCurrentDebugLocation(call->getDebugLoc());
    Value *differs = builder.CreateICmpNE(before, builder.CreateLoad(type, place));
    Value *none = builder.getInt64(0);
    const std::string name = join(split(parent->variable.name, '%'), "%%");
    builder.CreateCall(declareCheck(module),
                       {builder.CreateZExt(differs, none->getType()),
                        textConstant(module, "this call changes an array or a bound in '" + name +
                                                 "' that every iteration of the loop uses; move it "
                                                 "out of the loop, or mark the loop 'seq'"),
                        none, none, none});
  }
  if (!calls.empty())
    simplify(function);
}

} // namespace gangway
