// Starts loads early, so that a thread waits for memory once and not after every statement.
//
// ptxas does not know which arrays are apart, so it keeps a load behind any store. Nor does it move
// one across a division or a square root, which have branches in them. And it saves
// registers by issuing each load just before its use, even where a loop then waits several times in
// each round.
#include "target/DeviceFlags.h"
#include "target/nvptx/Steps.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace gangway::nvptx {
namespace {

/// A group's loads all hold registers at once; these are a quarter of a thread's.
constexpr std::uint64_t mostBytesInGroup = 256;
constexpr unsigned deepestAddress = 8;
constexpr size_t smallestBatch = 4;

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

  /// Takes in a load of unchanging data, if its address is ready and there are registers for it.
  bool take(LoadInst &load) {
    if (!isReady(load.getPointerOperand(), deepestAddress) || !fits(load))
      return false;
    move(load);
    return true;
  }

  /// ptxas seldom moves a load past the event of a performance counter, which has no other effect.
  void close() {
    IRBuilder<> builder(last->getNextNode());
    builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), "pmevent 0;",
                                      "~{memory}", true));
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

/// Of the loads at constant distances from one address, the first fetches for all of them.
std::vector<LoadInst *> leadingLoads(BasicBlock &block) {
  std::vector<LoadInst *> loads;
  SmallPtrSet<const Value *, 16> rows;
  for (Instruction &each : block)
    if (auto *load = dyn_cast<LoadInst>(&each);
        load && load->isSimple() && load->hasMetadata(LLVMContext::MD_invariant_load)) {
      APInt distance(block.getDataLayout().getIndexTypeSizeInBits(load->getPointerOperandType()),
                     0);
      if (rows.insert(load->getPointerOperand()->stripAndAccumulateConstantOffsets(
                          block.getDataLayout(), distance, true))
              .second)
        loads.push_back(load);
    }
  return loads;
}

/// Whether `value` follows from what one of `loads` gives.
bool needsAny(const Value *value, ArrayRef<LoadInst *> loads, unsigned depth = deepestAddress) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return instruction && !isa<PHINode>(instruction) &&
         (is_contained(loads, instruction) ||
          (depth > 0 && any_of(instruction->operand_values(), [&](const Value *each) {
             return needsAny(each, loads, depth - 1);
           })));
}

/// A batch has the loads whose addresses need only earlier batches: in `a[k] * x[column[k]]`, first
/// all those of `a` and `column`, and then all those of `x`.
void batchLoads(BasicBlock &block, AAResults &aliases) {
  if (!all_of(block, [](const Instruction &each) { return each.willReturn(); }))
    return;
  std::vector<LoadInst *> left = leadingLoads(block);
  while (left.size() >= smallestBatch) {
    Group batch(*left.front(), aliases);
    std::vector<LoadInst *> later;
    for (LoadInst *load : drop_begin(left))
      if (needsAny(load->getPointerOperand(), left) || !batch.take(*load))
        later.push_back(load);
    if (left.size() - later.size() < smallestBatch)
      return;
    batch.close();
    left = std::move(later);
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
    for (BasicBlock &block : function) {
      groupLoads(block, aliases);
      if (function.hasFnAttribute(batchesLoadsKey))
        batchLoads(block, aliases);
    }
  }
}

} // namespace gangway::nvptx
