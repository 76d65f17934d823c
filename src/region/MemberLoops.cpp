#include "region/MemberLoops.h"

#include "nest/Operations.h"
#include "nest/Raise.h"
#include "nest/Simplify.h"
#include "region/Layouts.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;

namespace gangway {
namespace {

constexpr unsigned mostTrips = 16;
constexpr std::size_t mostInstructions = 4000; ///< In all the copies of one loop.

bool hasArrays(const Capture &capture) {
  return capture.variable.layout && capture.sharing == Capture::Sharing::Shared &&
         !capture.isOnDevice;
}

/// Whether `load` takes the address of another member's data in each iteration of `loop`.
bool choosesMember(const Region &region, LoadInst &load, const Loop &loop,
                   ScalarEvolution &evolution) {
  if (!load.getType()->isPointerTy())
    return false;
  const SCEV *address = evolution.getSCEV(load.getPointerOperand());
  const auto *base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(address));
  const Input *input = base ? region.inputOf(base->getValue()) : nullptr;
  if (!input || input->kind != Input::Kind::Data || !hasArrays(*input->capture))
    return false;
  const auto *steps = dyn_cast<SCEVAddRecExpr>(evolution.removePointerBase(address));
  if (!steps || steps->getLoop() != &loop || !all_of(steps->operands(), IsaPred<SCEVConstant>))
    return false;
  const std::optional<PlacedMember> first = memberAt(
      region, *input->capture, cast<SCEVConstant>(steps->getStart())->getAPInt().getSExtValue());
  return first &&
         (region.construct.language == Language::Fortran ? first->member->isAllocatableOfNumbers()
                                                         : first->member->hasExtent());
}

bool isWorthUnrolling(const Region &region, const Loop &loop, unsigned trips,
                      ScalarEvolution &evolution) {
  // The test in the header runs once more than the body.
  if (trips == 0 || trips > mostTrips + 1 || parallelDirectiveOf(region, loop))
    return false;
  std::size_t size = 0;
  bool chooses = false;
  for (BasicBlock *block : loop.blocks()) {
    if (block != loop.getHeader() && loopTagIn(*block))
      return false;
    size += block->size();
    for (Instruction &instruction : *block)
      if (auto *load = dyn_cast<LoadInst>(&instruction))
        chooses |= choosesMember(region, *load, loop, evolution);
  }
  return chooses && size * trips <= mostInstructions;
}

} // namespace

void unrollOverMembers(Region &region) {
  if (none_of(region.captures, hasArrays))
    return;
  Function &function = *region.function;
  DominatorTree dominators(function);
  LoopInfo cycles(dominators);
  const TargetLibraryInfoImpl known(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(known);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, cycles);
  const TargetTransformInfo costs(function.getDataLayout());
  OptimizationRemarkEmitter remarks(&function);
  bool changed = false;
  const SmallVector<Loop *, 4> loops = cycles.getLoopsInPreorder();
  for (Loop *loop : reverse(loops)) {
    const unsigned trips = evolution.getSmallConstantTripCount(loop);
    if (!isWorthUnrolling(region, *loop, trips, evolution))
      continue;
    if (CallInst *tag = loopTagIn(*loop->getHeader()))
      tag->eraseFromParent();
    formLCSSARecursively(*loop->getOutermostLoop(), dominators, &cycles, &evolution);
    UnrollLoopOptions all{};
    all.Count = trips;
    UnrollLoop(loop, all, &cycles, &evolution, &dominators, &assumptions, &costs, &remarks, true);
    changed = true;
  }
  if (changed)
    simplify(function);
}

} // namespace gangway
