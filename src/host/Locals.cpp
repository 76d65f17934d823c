#include "host/Locals.h"

#include "nest/Operations.h"
#include "support/Calls.h"
#include "target/Callers.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/EscapeEnumerator.h>

using namespace llvm;

namespace gangway {
namespace {

bool entersData(const Function &function) {
  StringRef name = function.isDeclaration() ? function.getName() : "";
  if (name == "gw_enter_data")
    return true;
  name.consume_front("gw_");
  if (!name.consume_front("acc_"))
    return false;
  if (!name.consume_front("present_or_"))
    name.consume_front("p");
  return name.starts_with("copyin") || name.starts_with("create");
}

/// Whether a data clause or a routine could get an address within `variable`.
bool isGivenAway(const Value &variable) {
  return any_of(variable.uses(), [](const Use &use) {
    const User *user = use.getUser();
    if (isa<GetElementPtrInst>(user))
      return isGivenAway(*user);
    if (const auto *call = dyn_cast<CallBase>(user)) {
      const StringRef callee = call->getCalledOperand()->getName();
      return !isa<IntrinsicInst>(call) && !callee.starts_with("_FortranA") &&
             (!callee.starts_with("gw_") || callee.starts_with("gw_acc_"));
    }
    return isa<StoreInst>(user) ? use.getOperandNo() == 0 : !isa<LoadInst, ICmpInst>(user);
  });
}

void forget(IRBuilderBase &builder, Value *address, Value *bytes) {
  callExternal(builder, "gw_forget", builder.getVoidTy(), {address, bytes});
}

void forgetBefore(Instruction &end, AllocaInst &variable) {
  IRBuilder<> builder(&end);
  const std::uint64_t each = variable.getDataLayout().getTypeAllocSize(variable.getAllocatedType());
  Value *count = builder.CreateZExtOrTrunc(variable.getArraySize(), builder.getInt64Ty());
  forget(builder, &variable, builder.CreateMul(count, builder.getInt64(each)));
}

void forgetStack(Function &function, bool mayThrow) {
  SmallVector<AllocaInst *> variables;
  SmallVector<IntrinsicInst *> restores;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (isa<AllocaInst>(instruction) && !hasTag(&instruction, tags::runtimeRecord) &&
        isGivenAway(instruction))
      variables.push_back(cast<AllocaInst>(&instruction));
    else if (call && call->getIntrinsicID() == Intrinsic::stackrestore)
      restores.push_back(call);
  }
  SmallVector<Argument *> copies;
  for (Argument &argument : function.args())
    if (argument.hasByValAttr() && isGivenAway(argument))
      copies.push_back(&argument);
  // An exception passes no end of a lifetime unless the function has a destructor to run.
  SmallVector<Instruction *> exits;
  if (!variables.empty() || !copies.empty())
    for (EscapeEnumerator escapes(function, "gw.unwind", mayThrow);
         const IRBuilder<> *at = escapes.Next();)
      exits.push_back(&*at->GetInsertPoint());
  for (Instruction *exit : exits)
    for (Argument *copy : copies) {
      IRBuilder<> builder(exit);
      forget(builder, copy,
             builder.getInt64(copy->getPassPointeeByValueCopySize(function.getDataLayout())));
    }
  const DominatorTree dominators(function);
  for (AllocaInst *variable : variables) {
    SmallVector<Instruction *> ends;
    for (User *user : variable->users())
      if (auto *call = dyn_cast<IntrinsicInst>(user);
          call && call->getIntrinsicID() == Intrinsic::lifetime_end)
        ends.push_back(call);
    const bool hasLifetime = !ends.empty();
    copy_if(exits, std::back_inserter(ends),
            [&](const Instruction *exit) { return !hasLifetime || isa<ResumeInst>(exit); });
    for (Instruction *end : ends)
      if (dominators.dominates(variable, end))
        forgetBefore(*end, *variable);
  }
  // The arrays of variable size that end there are all that lies between the two stack pointers.
  for (IntrinsicInst *restore : restores) {
    IRBuilder<> builder(restore);
    Value *top = builder.CreateStackSave();
    forget(builder, top,
           builder.CreatePtrDiff(builder.getInt8Ty(), restore->getArgOperand(0), top));
  }
}

void forgetDeallocations(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const StringRef callee = call ? call->getCalledOperand()->getName() : "";
    IRBuilder<> builder(&instruction);
    Type *none = builder.getVoidTy();
    if (callee == "free" || callee == "gw_heap_free") {
      callExternal(builder, "gw_forget_allocation", none, {call->getArgOperand(0)});
    } else if (callee == "_FortranADestroy" || callee == "_FortranADestroyWithoutFinalization" ||
               callee.starts_with("_FortranAAllocatableDeallocate")) {
      callExternal(builder, "gw_watch_deallocations", none,
                   {call->getArgOperand(0), builder.getInt32(callee.contains("Deallocate"))});
      builder.SetInsertPoint(call->getNextNode());
      callExternal(builder, "gw_forget_deallocations", none, {});
    }
  }
}

bool isFortran(const Module &module) {
  return any_of(module.debug_compile_units(), [](const DICompileUnit *unit) {
    return dwarf::isFortran(
        static_cast<dwarf::SourceLanguage>(unit->getSourceLanguage().getName()));
  });
}

} // namespace

void forgetLocals(Module &module) {
  for (Function *function : withCallers(module, entersData)) {
    if (function->isDeclaration())
      continue;
    if (isFortran(module))
      forgetDeallocations(*function);
    if (function->getName() != "main" && function->getName() != "_QQmain")
      forgetStack(*function, !isFortran(module));
  }
}

} // namespace gangway
