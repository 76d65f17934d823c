#include "nest/Traps.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace gangway {

constexpr StringLiteral trapsFlag = "gw.traps";

void expectTraps(Module &module) { module.addModuleFlag(Module::Max, trapsFlag, 1); }

bool mayTrap(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  const bool computes =
      call ? getConstrainedIntrinsicID(*call) != Intrinsic::not_intrinsic
           : isa<FPToSIInst, FPToUIInst, FPTruncInst>(instruction) ||
                 (instruction.isBinaryOp() && instruction.getType()->isFPOrFPVectorTy());
  return computes && instruction.getModule()->getModuleFlag(trapsFlag);
}

void keepingTrapsGuarded(Function &function, function_ref<void()> passes) {
  bool hasPins = false;
  for (BasicBlock &block : function)
    if (const auto found = find_if(block, mayTrap); found != block.end()) {
      IRBuilder<>(&*found).CreateIntrinsic(Intrinsic::sideeffect, {});
      hasPins = true;
    }
  passes();
  if (!hasPins)
    return;
  for (BasicBlock &block : function)
    for (Instruction &each : make_early_inc_range(block))
      if (const auto *pin = dyn_cast<IntrinsicInst>(&each);
          pin && pin->getIntrinsicID() == Intrinsic::sideeffect)
        each.eraseFromParent();
}

} // namespace gangway
