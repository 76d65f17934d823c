#include "plan/Split.h"

using namespace llvm;

namespace gangway {
namespace {

using Gangs = KernelPlan::Gangs;
using Steps = std::vector<KernelStep>;

constexpr size_t mostRepeatedBlocks = 32;
constexpr std::uint64_t frameAlignment = 16;

class Splitter {
public:
  Splitter(Facts &facts, Variant &variant) : facts(facts), nest(facts.nest), variant(variant) {}

  void run() {
    for (const Item &item : nest.body)
      add(item, variant.steps);
    for (KernelPlan &kernel : variant.kernels)
      findImports(kernel);
  }

private:
  bool holds(const Item &item, function_ref<bool(const CountedLoop &)> test) const {
    return any_of(nest.loops, [&](const CountedLoop &loop) {
      return is_contained(item.blocks, loop.cycle->getHeader()) && test(loop);
    });
  }

  bool isRepeatable(const Item &item) const {
    return item.loops.empty() && item.blocks.size() <= mostRepeatedBlocks &&
           all_of(item.instructions(), [&](const Instruction *each) {
             return !hasEffect(*each) && facts.memory.isUnchanged(*each, nullptr, variant.assume);
           });
  }

  std::int64_t sizeOf(const CountedLoop &loop) const {
    std::int64_t inner = 1;
    for (const CountedLoop *child : loop.children)
      inner = std::max(inner, sizeOf(*child));
    const std::int64_t trips = facts.host.tripsOf(loop).asConstant().value_or(fewestForLaunch);
    return std::min(std::clamp<std::int64_t>(trips, 0, fewestForLaunch) * inner, fewestForLaunch);
  }

  bool isClaimed(const CountedLoop &loop) const { return variant.claimed.contains(&loop); }

  /// Whether the host should run the branches of `item` to give the claimed `loop` a kernel. The
  /// loop may be short, so not if that takes a launch for each pass of an enclosing loop, or makes
  /// an asynchronous construct wait for a condition.
  bool isWorthReaching(const Item &item, const CountedLoop &loop) const {
    const Loop *outer = loop.cycle->getParentLoop();
    const auto needsWait = [&](BasicBlock *block) {
      Instruction *end = block->getTerminator();
      return end->getNumSuccessors() > 1 && nest.loopOf(block) == loop.parent &&
             !facts.host.has(end->getOperand(0));
    };
    return (!outer || !is_contained(item.blocks, outer->getHeader())) &&
           (!nest.region.construct.async || none_of(item.blocks, needsWait));
  }

  bool isForHost(const Item &item) const {
    const auto isPlain = [&](Instruction *each) {
      auto *variable = dyn_cast<AllocaInst>(each);
      return variable ? facts.host.has(variable->getArraySize())
                      : !each->isTerminator() || isa<BranchInst, SwitchInst>(each);
    };
    return holds(item,
                 [&](const CountedLoop &loop) {
                   return (variant.of(loop).parallel ||
                           (isClaimed(loop) && isWorthReaching(item, loop))) &&
                          sizeOf(loop) >= fewestForLaunch;
                 }) &&
           (!item.loop || item.loop->arrayReductions.empty()) &&
           all_of(item.instructions(), isPlain);
  }

  /// Starts a kernel that runs once the code of `position` that has been added so far has.
  KernelPlan &startKernel(const BasicBlock *position, Steps &steps) {
    steps.push_back({.kernel = variant.kernels.size()});
    KernelPlan &kernel = variant.kernels.emplace_back();
    kernel.location = nest.region.construct.location;
    copy_if(repeatable, std::back_inserter(kernel.items),
            [&](const Item *item) { return nest.dominates(item->blocks.front(), position); });
    open = true;
    return kernel;
  }

  KernelPlan &serialKernel(const BasicBlock *position, Steps &steps) {
    return open ? variant.kernels.back() : startKernel(position, steps);
  }

  void add(const Item &item, Steps &steps) {
    if (isRepeatable(item)) {
      repeatable.push_back(&item);
      if (open)
        variant.kernels.back().items.push_back(&item);
      return;
    }
    const bool shared = item.loop && variant.of(*item.loop).parallel;
    const bool claimed = item.loop && isClaimed(*item.loop);
    if (!shared && !claimed && isForHost(item)) {
      item.loop ? addHostLoop(*item.loop, steps) : addHostFlow(item, steps);
      return;
    }
    // What follows a shared or a claimed loop in its kernel runs on one thread.
    const bool isNew =
        shared || claimed || !open ||
        ((variant.kernels.back().gangs != Gangs::One || variant.kernels.back().claimed) &&
         holds(item, [&](const CountedLoop &loop) { return variant.of(loop).parallel; }));
    KernelPlan &kernel = isNew ? startKernel(item.blocks.front(), steps) : variant.kernels.back();
    if (isNew && !item.loops.empty() && nest.region.rules.nestsAreKernels)
      kernel.location = item.loops.front()->location;
    kernel.items.push_back(&item);
    for (const BasicBlock *block : item.blocks)
      owners[block] = variant.kernels.size() - 1;
    if (claimed)
      kernel.claimed = item.loop;
    if (shared) {
      kernel.gangs = Gangs::Sharing;
      kernel.shared = item.loop;
      open = !item.loop->arrayReductions.empty() ||
             any_of(variant.of(*item.loop).carried, [](const Carried &each) { return each.fold; });
    }
  }

  void giveSlot(const Value *value) {
    if (variant.frameOffsets.try_emplace(value, variant.frameBytes).second)
      variant.frameBytes +=
          alignTo(nest.function.getDataLayout().getTypeAllocSize(value->getType()), frameAlignment);
  }

  void store(KernelPlan &kernel, Value *value, const Value *slot) {
    giveSlot(slot);
    if (!is_contained(kernel.exports, std::pair(value, slot)))
      kernel.exports.emplace_back(value, slot);
  }

  /// Sets the phis of `to` as control passes from `from`.
  void passAlong(const BasicBlock *from, BasicBlock *to, Steps &steps) {
    const CountedLoop *loop = nest.loopAt(to);
    for (PHINode &phi : to->phis())
      if (!loop || &phi != loop->counter) {
        hostPhis.insert(&phi);
        store(serialKernel(from, steps), phi.getIncomingValueForBlock(from), &phi);
      }
    open = false;
  }

  /// Lets the host read `value` back, unless it can compute it.
  void showHost(Value *value, const BasicBlock *position, Steps &steps) {
    if (!facts.host.has(value))
      store(serialKernel(position, steps), value, value);
  }

  void addHostLoop(const CountedLoop &loop, Steps &steps) {
    BasicBlock *header = loop.cycle->getHeader();
    variant.hostLoops.push_back(&loop);
    showHost(loop.trips, loop.cycle->getLoopPreheader(), steps);
    passAlong(loop.cycle->getLoopPreheader(), header, steps);
    KernelStep step{.loop = &loop};
    for (const Item &item : loop.body)
      add(item, step.body);
    passAlong(loop.cycle->getLoopLatch(), header, step.body);
    steps.push_back(std::move(step));
  }

  void addHostFlow(const Item &flow, Steps &steps) {
    const CountedLoop *scope = nest.loopOf(flow.blocks.front());
    KernelStep step;
    for (BasicBlock *block : flow.blocks) {
      const CountedLoop *loop = nest.loopAt(block);
      if (loop ? loop->parent != scope : nest.loopOf(block) != scope)
        continue;
      Item &part = variant.parts.emplace_back(Item{loop, {block}, {}});
      if (loop) {
        part.loops = {loop};
        copy_if(flow.blocks, std::back_inserter(part.blocks),
                [&](BasicBlock *each) { return each != block && loop->cycle->contains(each); });
      }
      KernelStep::Block &own = step.blocks.emplace_back(KernelStep::Block{.block = block});
      open = false;
      add(part, own.steps);
      Instruction *end = block->getTerminator();
      if (!loop && end->getNumSuccessors() > 1)
        showHost(end->getOperand(0), block, own.steps);
      for (BasicBlock *next : successors(block)) {
        Steps &edge = own.edges[next];
        open &= end->getNumSuccessors() == 1;
        // A counted loop sets its own phis.
        if (edge.empty() && !loop && !nest.loopAt(next))
          passAlong(block, next, end->getNumSuccessors() == 1 ? own.steps : edge);
      }
    }
    open = false;
    steps.push_back(std::move(step));
  }

  /// Finds what `kernel` uses and does not compute, and has the kernels that do store it.
  void findImports(KernelPlan &kernel) {
    SetVector<Value *> used;
    SmallPtrSet<const Value *, 32> computed;
    for (const Item *item : kernel.items)
      for (Instruction *instruction : item->instructions()) {
        if (hostPhis.contains(instruction))
          continue;
        computed.insert(instruction);
        if (item->blocks.size() > 1 || !instruction->isTerminator())
          used.insert_range(instruction->operand_values());
      }
    for (const auto &[value, slot] : kernel.exports)
      used.insert(value);
    for (Value *value : used) {
      auto *instruction = dyn_cast<Instruction>(value);
      if (!instruction || computed.contains(value))
        continue;
      kernel.imports.push_back(instruction);
      // A kernel gets the host's counters as parameters, and finds an alloca's memory for itself.
      if (const auto owner = owners.find(instruction->getParent());
          owner != owners.end() && !hostPhis.contains(value) && !isa<AllocaInst>(value))
        store(variant.kernels[owner->second], value, value);
    }
  }

  Facts &facts;
  const Nest &nest;
  Variant &variant;
  /// One block runs a parallel nest smaller than this in less time than a launch takes.
  std::int64_t fewestForLaunch = nest.region.machine.gpu.iterationsOfLaunch;
  std::vector<const Item *> repeatable;
  DenseMap<const BasicBlock *, size_t> owners;
  SmallPtrSet<const Value *, 8> hostPhis;
  bool open = false; ///< The last kernel can take more serial code.
};

} // namespace

void split(Facts &facts, Variant &variant) { Splitter(facts, variant).run(); }

} // namespace gangway
