#include "nest/Operations.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace gangway {
namespace {

constexpr StringLiteral prefix = "gw.op.";

StringRef nameOf(Operation operation) {
  static constexpr std::array names{"gw.op.input",     "gw.op.result", "gw.op.loop",
                                    "gw.op.reduction", "gw.op.fold",   "gw.op.array.reduction"};
  return names.at(static_cast<size_t>(operation));
}

} // namespace

CallInst *createOperation(IRBuilderBase &builder, Operation operation, unsigned number,
                          Type *result, ArrayRef<Value *> operands) {
  SmallVector<Value *> arguments{builder.getInt32(number)};
  append_range(arguments, operands);
  Module &module = *builder.GetInsertBlock()->getModule();
  CallInst *call = builder.CreateCall(
      module.getOrInsertFunction(nameOf(operation),
                                 FunctionType::get(result, builder.getInt32Ty(), true)),
      arguments);
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  call->addFnAttr(Attribute::NoMerge);
  if (operation == Operation::Input || operation == Operation::Fold)
    call->setDoesNotAccessMemory();
  else if (operation == Operation::ArrayReduction)
    call->setOnlyAccessesInaccessibleMemOrArgMem();
  else
    call->setOnlyAccessesInaccessibleMemory();
  return call;
}

bool isOperation(const Value *value, Operation operation) {
  const auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand()->getName() == nameOf(operation);
}

CallInst *asOperation(Value *value, Operation operation) {
  return isOperation(value, operation) ? cast<CallInst>(value) : nullptr;
}

unsigned numberOf(const CallInst &operation) {
  return cast<ConstantInt>(operation.getArgOperand(0))->getZExtValue();
}

std::vector<CallInst *> operationsIn(Function &function, Operation operation) {
  std::vector<CallInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (CallInst *call = asOperation(&instruction, operation))
      calls.push_back(call);
  return calls;
}

CallInst *loopTagIn(BasicBlock &block) {
  for (Instruction &instruction : block)
    if (CallInst *tag = asOperation(&instruction, Operation::LoopTag))
      return tag;
  return nullptr;
}

void eraseOperationDeclarations(Module &module) {
  for (Function &function : make_early_inc_range(module))
    if (function.getName().starts_with(prefix) && function.use_empty())
      function.eraseFromParent();
}

void addTag(Instruction &instruction, const char *tag) {
  instruction.setMetadata(tag, MDNode::get(instruction.getContext(), {}));
}

bool hasTag(const Value *value, const char *tag) {
  const auto *instruction = dyn_cast_or_null<Instruction>(value);
  return instruction && instruction->hasMetadata(tag);
}

} // namespace gangway
