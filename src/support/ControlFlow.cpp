#include "support/ControlFlow.h"

using namespace llvm;

namespace gangway {
namespace {

BasicBlock *newBlock(IRBuilderBase &builder, const char *name) {
  return BasicBlock::Create(builder.getContext(), name, builder.GetInsertBlock()->getParent());
}

} // namespace

Values emitIf(IRBuilderBase &builder, Value *condition, function_ref<Values()> whenTrue,
              function_ref<Values()> whenFalse) {
  if (auto *known = dyn_cast<ConstantInt>(condition))
    return known->isOne() ? whenTrue() : whenFalse();
  std::array arms{newBlock(builder, "then"), newBlock(builder, "else")};
  builder.CreateCondBr(condition, arms[0], arms[1]);
  std::array<Values, 2> results;
  for (const size_t side : {0, 1}) {
    builder.SetInsertPoint(arms.at(side));
    results.at(side) = side == 0 ? whenTrue() : whenFalse();
    arms.at(side) = builder.GetInsertBlock();
  }
  BasicBlock *join = newBlock(builder, "join");
  for (BasicBlock *arm : arms) {
    builder.SetInsertPoint(arm);
    builder.CreateBr(join);
  }
  builder.SetInsertPoint(join);
  Values merged;
  for (const auto [first, second] : zip_equal(results[0], results[1])) {
    PHINode *phi = builder.CreatePHI(first->getType(), 2);
    phi->addIncoming(first, arms[0]);
    phi->addIncoming(second, arms[1]);
    merged.push_back(phi);
  }
  return merged;
}

void emitWhen(IRBuilderBase &builder, Value *condition, function_ref<void()> body) {
  emitIf(
      builder, condition,
      [&] {
        body();
        return Values();
      },
      [] { return Values(); });
}

void emitReturnUnless(IRBuilderBase &builder, Value *condition) {
  BasicBlock *leave = newBlock(builder, "leave");
  BasicBlock *stay = newBlock(builder, "stay");
  builder.CreateCondBr(condition, stay, leave);
  builder.SetInsertPoint(leave);
  builder.CreateRetVoid();
  builder.SetInsertPoint(stay);
}

Values emitFor(IRBuilderBase &builder, const LoopRange &steps, const Values &carried,
               function_ref<Values(Value *, const Values &)> body) {
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *header = newBlock(builder, "for");
  builder.CreateBr(header);
  builder.SetInsertPoint(header);
  const auto startAt = [&](Value *first) {
    PHINode *phi = builder.CreatePHI(first->getType(), 2);
    phi->addIncoming(first, before);
    return phi;
  };
  PHINode *index = startAt(steps.first);
  const Values phis(map_range(carried, startAt));
  Value *more = builder.CreateICmpSLT(index, steps.end);
  const DebugLoc location = builder.getCurrentDebugLocation();

  BasicBlock *first = newBlock(builder, "do");
  builder.SetInsertPoint(first);
  const Values next = body(index, phis);
  builder.SetCurrentDebugLocation(location);
  index->addIncoming(builder.CreateNSWAdd(index, steps.step), builder.GetInsertBlock());
  for (const auto [phi, value] : zip_equal(phis, next))
    cast<PHINode>(phi)->addIncoming(value, builder.GetInsertBlock());
  SmallVector<Metadata *> properties{nullptr};
  append_range(properties, steps.properties);
  MDNode *identity = MDNode::getDistinct(builder.getContext(), properties);
  identity->replaceOperandWith(0, identity);
  builder.CreateBr(header)->setMetadata(LLVMContext::MD_loop, identity);

  BasicBlock *after = newBlock(builder, "done");
  builder.SetInsertPoint(header);
  builder.CreateCondBr(more, first, after);
  builder.SetInsertPoint(after);
  return phis;
}

Metadata *neverUnroll(LLVMContext &context) {
  return MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"));
}

Metadata *unrollBy(LLVMContext &context, unsigned count) {
  return MDNode::get(context,
                     {MDString::get(context, "llvm.loop.unroll.count"),
                      ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), count))});
}

AllocaInst *allocateOnEntry(IRBuilderBase &builder, Type *type, const Twine &name) {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type, nullptr, name);
}

AllocaInst *allocateBytes(IRBuilderBase &builder, std::uint64_t bytes, const Twine &name) {
  AllocaInst *memory = allocateOnEntry(builder, ArrayType::get(builder.getInt8Ty(), bytes), name);
  memory->setAlignment(Align(16));
  return memory;
}

Value *offsetBy(IRBuilderBase &builder, Value *base, std::uint64_t bytes) {
  return bytes ? builder.CreatePtrAdd(base, builder.getInt64(bytes)) : base;
}

} // namespace gangway
