#include "lower/Bounds.h"

#include "analysis/Footprint.h"
#include "markers/Check.h"
#include "nest/Operations.h"
#include "target/Reach.h"
#include "target/Records.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gangway {
namespace {

/// Checks accesses to one capture, counting in its elements, or in bytes if it has none.
class SectionChecker {
public:
  SectionChecker(Region &region, CallInst &data)
      : data(data), builder(data.getNextNode()),
        isFortran(region.directive().language == Directive::Language::Fortran) {
    const Capture *capture = region.inputOf(&data)->capture;
    const Variable &variable = capture->variable;
    const bool hasElements =
        variable.element.bytes && (capture->isHandle() || !variable.extents.empty());
    unit = builder.getInt64(hasElements ? variable.element.bytes : 1);
    lowest = region.read(builder, {Input::Kind::Lowest, builder.getInt64Ty(), capture});
    limit = region.read(builder, {Input::Kind::Limit, builder.getInt64Ty(), capture});
    format =
        textConstant(*data.getModule(),
                     (hasElements ? "element %ld of '" : "byte %ld of '") + variable.name +
                         (isFortran ? "', in storage order, is outside the section %ld:%ld"
                                    : "' is outside the section [%ld:%ld]") +
                         " that is on the device; " +
                         (mayBeLonger(variable)
                              ? "if the array is longer than it is declared, give its bounds in "
                                "a data clause"
                              : "correct the subscript, or widen the section"));
  }

  void check(Instruction &access) {
    const MemoryLocation place = MemoryLocation::get(&access);
    Type *number = builder.getInt64Ty();
    builder.SetInsertPoint(&access);
    Value *offset =
        builder.CreateSub(builder.CreatePtrToInt(const_cast<Value *>(place.Ptr), number),
                          builder.CreatePtrToInt(&data, number));
    Value *end = builder.CreateAdd(offset, builder.getInt64(place.Size.getValue()));
    Value *isBefore = builder.CreateICmpSLT(offset, lowest);
    Value *failed = builder.CreateOr(isBefore, builder.CreateICmpSGT(end, limit));
    const auto indexAt = [&](Value *bytes) {
      return builder.CreateAdd(builder.CreateSDiv(bytes, unit), builder.getInt64(isFortran));
    };
    builder.CreateCall(
        declareCheck(*access.getModule()),
        {builder.CreateZExt(failed, number), format, indexAt(offset), indexAt(lowest),
         builder.CreateSDiv(isFortran ? limit : builder.CreateSub(limit, lowest), unit)});
  }

private:
  CallInst &data;
  IRBuilder<> builder;
  bool isFortran;
  Value *unit, *lowest, *limit, *format;
};

bool isSingleAccess(const Instruction &instruction) {
  return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

/// Whether a routine that was not inlined gets the address alone, and may go any distance from it.
bool passesAddress(const Access &access) {
  const auto *call = dyn_cast<CallInst>(access.at);
  return call && !isa<MemIntrinsic>(call) && !isOperation(call, Operation::ArrayReduction) &&
         !call->getCalledOperand()->getName().starts_with("_Fortran");
}

} // namespace

void checkSections(Region &region) {
  const DominatorTree dominators(*region.function);
  const LoopInfo loops(dominators);
  MapVector<CallInst *, SmallVector<Instruction *>> accesses;
  for (Instruction &instruction : instructions(*region.function)) {
    // A check in a loop's test would keep its iterations from being counted.
    const BasicBlock *block = instruction.getParent();
    if (!isSingleAccess(instruction) || (isa<LoadInst>(instruction) && loops.isLoopHeader(block) &&
                                         loops.getLoopFor(block)->isLoopExiting(block)))
      continue;
    Value *root = getUnderlyingObject(instruction.getOperand(isa<StoreInst>(instruction)), 0);
    if (const Input *input = region.inputOf(root);
        input && input->kind == Input::Kind::Data &&
        input->capture->variable.kind != Variable::Kind::Scalar &&
        input->capture->sharing != Capture::Sharing::FirstPrivate)
      accesses[cast<CallInst>(root)].push_back(&instruction);
  }
  for (const auto &[data, list] : accesses) {
    SectionChecker checker(region, *data);
    for (Instruction *access : list)
      checker.check(*access);
  }
}

bool mayBeLonger(const Variable &variable) {
  return variable.kind == Variable::Kind::Aggregate && !variable.bytes &&
         !variable.lowerBounds.empty() && variable.extents.back();
}

void checkDeclaredSizes(Region &region) {
  const auto needsSize = [](const Capture &each) {
    return mayBeLonger(each.variable) && each.variable.element.bytes && !each.clause &&
           !each.enclosingIsCertain && !each.isOnDevice();
  };
  if (none_of(region.captures, needsSize))
    return;
  const Nest nest(region, *region.function);
  Facts facts(nest, false);
  for (Capture &capture : make_filter_range(region.captures, needsSize)) {
    const Object *object = facts.memory.objectOf(capture);
    const auto own = make_filter_range(facts.memory.accesses,
                                       [&](const Access &each) { return each.object == object; });
    if (!object || !footprintOf(facts, *object).reaches.empty() || any_of(own, passesAddress))
      continue;
    IRBuilder<> host(region.marker.call);
    capture.bytes = host.getInt64(capture.variable.element.bytes);
    for (const Operand extent : capture.variable.extents)
      capture.bytes = host.CreateMul(region.marker[extent], capture.bytes);
    SectionChecker checker(region, *cast<CallInst>(object->root));
    for (const Access &access : own)
      if (access.bytes && isSingleAccess(*access.at) &&
          getUnderlyingObject(MemoryLocation::get(access.at).Ptr, 0) == object->root)
        checker.check(*access.at);
  }
}

void expandChecks(Module &module) {
  StringMap<Constant *> files;
  for (CallInst *check : callsTo(module, checkName)) {
    IRBuilder<> builder(check);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        builder.CreateIsNotNull(check->getArgOperand(0)), check, /*Unreachable=*/false,
        MDBuilder(module.getContext()).createUnlikelyBranchWeights()));
    const Location where = locationOf(*check);
    Constant *&file = files[where.file];
    if (!file)
      file = textConstant(module, where.file);
    SmallVector<Value *> arguments{file, builder.getInt64(where.line)};
    append_range(arguments, drop_begin(check->args()));
    callExternal(builder, "gw_check_failed", builder.getVoidTy(), arguments);
    check->eraseFromParent();
  }
}

} // namespace gangway
