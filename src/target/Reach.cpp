#include "target/Reach.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {

void forEachGlobalIn(Value *value, function_ref<void(GlobalValue &)> visit) {
  if (auto *global = dyn_cast<GlobalValue>(value))
    visit(*global);
  else if (auto *constant = dyn_cast<Constant>(value))
    for (Value *operand : constant->operands())
      forEachGlobalIn(operand, visit);
}

Reached reachedFrom(ArrayRef<GlobalValue *> roots, function_ref<bool(const GlobalValue &)> enter) {
  Reached reached;
  for (GlobalValue *root : roots)
    reached.try_emplace(root, nullptr);
  const auto addOperands = [&](User &user, Instruction *cause) {
    for (Value *operand : user.operands())
      forEachGlobalIn(operand, [&](GlobalValue &found) { reached.try_emplace(&found, cause); });
  };
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const auto [global, cause] = reached.begin()[i];
    if (enter && !enter(*global))
      continue;
    addOperands(*global, cause);
    if (auto *function = dyn_cast<Function>(global))
      for (Instruction &instruction : instructions(*function))
        addOperands(instruction, &instruction);
  }
  return reached;
}

bool mayWriteThrough(const Value &pointer) {
  SetVector<const Value *> derived;
  derived.insert(&pointer);
  for (std::size_t i = 0; i < derived.size(); ++i) {
    for (const Use &use : derived[i]->uses()) {
      const User *user = use.getUser();
      const auto *call = dyn_cast<CallBase>(user);
      if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(user))
        derived.insert(user);
      else if (call && call->isArgOperand(&use)) {
        const unsigned argument = call->getArgOperandNo(&use);
        if (!call->onlyReadsMemory(argument) || !call->doesNotCapture(argument))
          return true;
      } else if (!isa<LoadInst, ICmpInst>(user))
        return true;
    }
  }
  return false;
}

SmallVector<CallInst *> callsTo(Module &module, StringRef name) {
  SmallVector<CallInst *> calls;
  if (Function *function = module.getFunction(name); function && function->isDeclaration())
    for (Use &use : function->uses())
      if (auto *call = dyn_cast<CallInst>(use.getUser()); call && call->isCallee(&use))
        calls.push_back(call);
  return calls;
}

void replaceInstruction(Instruction &instruction, Value *value) {
  if (!instruction.use_empty()) {
    if (value->getType() != instruction.getType())
      value = IRBuilder<>(&instruction).CreateSExtOrTrunc(value, instruction.getType());
    instruction.replaceAllUsesWith(value);
  }
  instruction.eraseFromParent();
}

} // namespace gangway
