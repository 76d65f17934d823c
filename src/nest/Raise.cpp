#include "nest/Raise.h"

#include "nest/Operations.h"
#include "nest/Simplify.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace gangway {
namespace {

/// Two pointers into one array are as far apart on the host as on the device, and the one that
/// marks the end need not be mapped.
void subtractOnHost(Region &region) {
  for (Instruction &difference : instructions(*region.function)) {
    const auto captureOf = [&](const Value *operand) -> const Capture * {
      const auto *number = dyn_cast<PtrToIntInst>(operand);
      const Input *input = number ? region.inputOf(number->getPointerOperand()) : nullptr;
      return input && input->kind == Input::Kind::Data &&
                     input->capture->sharing == Capture::Sharing::Shared
                 ? input->capture
                 : nullptr;
    };
    if (difference.getOpcode() != Instruction::Sub ||
        !all_of(difference.operand_values(), captureOf))
      continue;
    IRBuilder<> builder(&difference);
    for (Use &operand : difference.operands())
      operand.set(region.read(
          builder, {Input::Kind::HostAddress, difference.getType(), captureOf(operand)}));
  }
}

} // namespace

const LoopDirective *parallelDirectiveOf(const Region &region, const Loop &loop) {
  const CallInst *tag = loopTagIn(*loop.getHeader());
  const LoopDirective *directive = tag ? &region.tables.loops[numberOf(*tag)] : nullptr;
  return directive && directive->clauses.order != LoopClauses::Order::Seq ? directive : nullptr;
}

void raise(Region &region, IsUnchanged isUnchanged) {
  rejoinDeadEnds(*region.function);
  DominatorTree dominators;
  LoopInfo cycles;
  simplifyLoops(*region.function, dominators, cycles);
  const SmallVector<Loop *, 4> outerFirst = cycles.getLoopsInPreorder();
  // A loop that is to run in order keeps its serial meaning even if it changes its bound.
  for (Loop *cycle : reverse(outerFirst))
    countLoop(*cycle, cycles, parallelDirectiveOf(region, *cycle) != nullptr, isUnchanged);
  subtractOnHost(region);
}

} // namespace gangway
