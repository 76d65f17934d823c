// Starts loads early, so that a thread waits for memory once and not after every statement.
//
// ptxas does not know which arrays are apart, so it keeps a load behind any store. Nor does it move
// one across a division or a square root, which have branches in them.
#include "target/nvptx/Steps.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace gangway::nvptx {
namespace {

/// A group's loads all hold registers at once; these are a quarter of a thread's.
constexpr std::uint64_t mostBytesInGroup = 256;
constexpr unsigned deepestAddress = 8;

bool hasHiddenBranch(const Instruction &instruction) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return is_contained({Intrinsic::ID{Intrinsic::sqrt}, Intrinsic::ID{Intrinsic::nvvm_sqrt_rn_d}},
                        call->getIntrinsicID()) &&
           !call->hasApproxFunc();
  return instruction.getOpcode() == Instruction::FDiv && !instruction.hasApproxFunc();
}

bool mayBeGlobal(const Value *address) {
  const Value *object = getUnderlyingObject(address);
  return !isa<AllocaInst>(object) &&
         object->getType()->getPointerAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED;
}

bool isPure(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return !instruction.mayReadOrWriteMemory() && !instruction.mayHaveSideEffects() &&
         !(call && call->isConvergent());
}

/// Loads of one block that are issued together, and what has come after them so far.
class Group {
public:
  Group(LoadInst &first, AAResults &aliases) : aliases(aliases), last(&first) { fits(first); }

  /// Counts `load` in, and returns whether there are registers for it.
  bool fits(const LoadInst &load) {
    bytes += load.getDataLayout().getTypeStoreSize(load.getType());
    return bytes <= mostBytesInGroup;
  }

  /// Returns whether later loads may come before `instruction`.
  bool pass(Instruction &instruction) {
    if (auto *store = dyn_cast<StoreInst>(&instruction); store && store->isSimple()) {
      stores.push_back(store);
      hasGlobalStore |= mayBeGlobal(store->getPointerOperand());
      return true;
    }
    hasBranch |= hasHiddenBranch(instruction);
    return isPure(instruction);
  }

  void join(LoadInst &load) {
    const bool isHeldBack =
        hasBranch || (hasGlobalStore && !load.hasMetadata(LLVMContext::MD_invariant_load));
    const auto overwrites = [&](const StoreInst *store) {
      return !aliases.isNoAlias(MemoryLocation::get(store), MemoryLocation::get(&load));
    };
    if (isHeldBack && isReady(load.getPointerOperand(), deepestAddress) &&
        none_of(stores, overwrites))
      move(load);
  }

private:
  Instruction *ifLater(Value *value) const {
    auto *instruction = dyn_cast<Instruction>(value);
    return instruction && instruction->getParent() == last->getParent() &&
                   last->comesBefore(instruction)
               ? instruction
               : nullptr;
  }

  /// Whether `value` can be had at the group's place without waiting for memory.
  bool isReady(Value *value, unsigned depth) const {
    const Instruction *later = ifLater(value);
    return !later ||
           (depth > 0 && isPure(*later) && !isa<AllocaInst>(later) &&
            all_of(later->operands(), [&](Value *each) { return isReady(each, depth - 1); }));
  }

  void move(Instruction &instruction) {
    for (Value *operand : instruction.operands())
      if (Instruction *later = ifLater(operand))
        move(*later);
    instruction.moveAfter(last);
    last = &instruction;
  }

  AAResults &aliases;
  Instruction *last;
  std::vector<const StoreInst *> stores;
  std::uint64_t bytes = 0;
  bool hasBranch = false, hasGlobalStore = false;
};

void groupLoads(BasicBlock &block, AAResults &aliases) {
  std::optional<Group> group;
  for (Instruction &instruction : make_early_inc_range(block)) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->isSimple()) {
      if (group && !group->pass(instruction))
        group.reset();
    } else if (mayBeGlobal(load->getPointerOperand())) {
      if (group && group->fits(*load))
        group->join(*load);
      else
        group.emplace(*load, aliases);
    }
  }
}

} // namespace

void startLoadsEarly(Module &module) {
  const TargetLibraryInfoImpl known(module.getTargetTriple());
  const TargetLibraryInfo library(known);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    AssumptionCache assumptions(function);
    DominatorTree dominators(function);
    BasicAAResult basic(module.getDataLayout(), function, library, assumptions, &dominators);
    ScopedNoAliasAAResult scoped;
    AAResults aliases(library);
    aliases.addAAResult(scoped);
    aliases.addAAResult(basic);
    for (BasicBlock &block : function)
      groupLoads(block, aliases);
  }
}

} // namespace gangway::nvptx
