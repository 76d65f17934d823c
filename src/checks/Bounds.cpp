#include "checks/Bounds.h"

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
        isFortran(region.construct.language == Language::Fortran) {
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
                         (capture->mayBeLonger()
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

} // namespace

bool isSingleAccess(const Instruction &instruction) {
  return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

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
  for (const auto &[data, list] : accesses)
    checkAccesses(region, *data, list);
}

void checkAccesses(Region &region, CallInst &data, ArrayRef<Instruction *> accesses) {
  SectionChecker checker(region, data);
  for (Instruction *access : accesses)
    checker.check(*access);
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
