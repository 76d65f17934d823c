// Keeps out of memory the arrays that only carry values from one loop of a region to another.
#include "analysis/Producers.h"
#include "analysis/Strides.h"
#include "nest/Operations.h"
#include "rewrite/Fusion.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

/// Costs, in additions. The last is of storing an element and loading it in another kernel.
constexpr std::int64_t costOfLoad = 2, costOfDivision = 16, costOfCall = 32, costOfScratch = 64;

std::int64_t costOf(const Instruction &each) {
  if (isa<LoadInst>(each))
    return costOfLoad;
  if (each.isIntDivRem() || each.getOpcode() == Instruction::FDiv)
    return costOfDivision;
  const auto *call = dyn_cast<CallBase>(&each);
  if (!call)
    return each.getType()->isFloatingPointTy();
  switch (call->getIntrinsicID()) {
  case Intrinsic::arithmetic_fence: return 0;
  case Intrinsic::sqrt: return costOfDivision;
  case Intrinsic::fmuladd:
  case Intrinsic::fma:
  case Intrinsic::fabs:
  case Intrinsic::copysign:
  case Intrinsic::maxnum:
  case Intrinsic::minnum: return 1;
  default: return call->getIntrinsicID() && each.getType()->isIntegerTy() ? 1 : costOfCall;
  }
}

bool isInLongLoop(Facts &facts, const Access &access) {
  for (const CountedLoop *loop = access.loop; loop; loop = loop->parent)
    if (!isShort(facts, *loop) && !access.offset->coefficient(loop->counter).isZero())
      return true;
  return false;
}

/// Whether nothing looks at the address itself, so that the variable need not have one.
bool isOnlySubscripted(const Value *address) {
  return all_of(address->users(), [](const User *user) {
    return isa<GetElementPtrInst>(user) ? isOnlySubscripted(user)
                                        : isa<LoadInst, StoreInst, LifetimeIntrinsic>(user);
  });
}

/// The accesses to `object`, if it is scratch and they are all that can reach it.
std::vector<const Access *> accessesToScratch(Facts &facts, const Object &object) {
  const bool isScratch =
      object.capture ? object.capture->scratch != Capture::Scratch::No
                     : object.kind == Object::Kind::Private && isOnlySubscripted(object.root);
  if (!isScratch || !object.read || !object.written || object.escapes || object.perThread)
    return {};
  std::vector<const Access *> own;
  for (const Access &access : facts.memory.accesses) {
    if (access.object != &object) {
      if (facts.memory.mayAlias(object, *access.object, Assume::Disjoint))
        return {};
    } else if (access.isPlain() && access.offset && canBeAsStored(getLoadStoreType(access.at)) &&
               isInLongLoop(facts, access)) {
      own.push_back(&access);
    } else {
      return {};
    }
  }
  return own;
}

/// What the value of `store` needs from `top`, unless that has a loop or an effect.
std::optional<SetVector<Instruction *>> sliceOf(const Nest &nest, const Producer &producer) {
  const CountedLoop &top = *producer.loops.front();
  SetVector<Instruction *> slice;
  const auto add = [&](Value *value) {
    if (top.defines(value) &&
        none_of(producer.loops, [&](const CountedLoop *loop) { return loop->counter == value; }))
      slice.insert(cast<Instruction>(value));
  };
  add(producer.store->at->getOperand(0));
  // NOLINTNEXTLINE(modernize-loop-convert): the slice grows.
  for (size_t next = 0; next < slice.size(); ++next) {
    Instruction *each = slice[next];
    const CountedLoop *loop = nest.loopOf(each->getParent());
    if (!is_contained(producer.loops, loop) || hasEffect(*each) || isa<AllocaInst>(each))
      return std::nullopt;
    for_each(each->operand_values(), add);
    for (const Item &item : loop->body)
      if (isa<PHINode>(each) && is_contained(item.blocks, each->getParent()))
        for (BasicBlock *block : item.blocks)
          add(block->getTerminator());
  }
  return slice;
}

class Recomputer {
public:
  Recomputer(Draft &draft, const CountedLoop &top) : draft(draft), facts(draft.facts), top(top) {}

  bool run() {
    SetVector<const Object *> written;
    for (const Access *access : facts.memory.in(top))
      if (access->writes)
        written.insert(access->object);
    for (const Object *object : written)
      add(*object);
    if (reads.empty() || !savesTraffic(written.size() == arrays.size()))
      return false;
    for (const Read &read : reads)
      recompute(read);
    for (const Access *store : facts.memory.in(top))
      if (store->writes && arrays.contains(store->object))
        draft[store->at]->eraseFromParent();
    for (const Object *object : arrays)
      draft.leaveUnwritten(*object);
    draft.relyOn(tests);
    return true;
  }

private:
  struct Read {
    const Access *load;
    Producer producer;
    const CountedLoop *consumer; ///< The outermost loop around the load and not the producer.
    SetVector<Instruction *> slice;
  };

  /// Takes on `object` if no load then needs what the nest stores to it.
  void add(const Object &object) {
    std::vector<Read> found;
    Tests needed;
    std::int64_t cost = 0;
    SmallPtrSet<const Access *, 4> stores;
    for (const Access *load : accessesToScratch(facts, object)) {
      if (load->writes)
        continue;
      std::optional<Producer> producer = producerOf(facts, *load);
      // What a load misses, it finds as an earlier run of the construct has left it.
      if (!producer || (producer->mayMiss && object.capture &&
                        object.capture->scratch == Capture::Scratch::Always))
        return;
      addTests(needed, producer->tests);
      if (!top.encloses(producer->store->loop))
        continue;
      Read read{load, std::move(*producer), nullptr, {}};
      const std::int64_t times = timesForEachElement(read);
      if (!times || !canRecompute(read, needed))
        return;
      std::int64_t each = 0;
      for (const Instruction *instruction : read.slice)
        each += costOf(*instruction);
      if (stores.insert(read.producer.store).second)
        cost -= each + costOfScratch;
      if (none_of(found, [&](const Read &other) { return other.load->offset == load->offset; }))
        cost += each * times;
      found.push_back(std::move(read));
    }
    if (found.empty() || cost > 0)
      return;
    arrays.insert(&object);
    addTests(tests, needed);
    std::ranges::move(found, std::back_inserter(reads));
  }

  /// How often the load reads an element; or 0 unless it walks the array as the producer does, and
  /// in parallel. Sets the consumer.
  std::int64_t timesForEachElement(Read &read) const {
    const Producer &producer = read.producer;
    SmallVector<const Polynomial *> counters;
    for (const auto [loop, counter] : zip_equal(producer.loops, producer.counters))
      if (!isShort(facts, *loop))
        counters.push_back(&counter);
    bool hasShortLoop = counters.size() < producer.loops.size();
    std::int64_t times = 1;
    for (const CountedLoop *loop = read.load->loop; loop && !loop->encloses(&top);
         loop = loop->parent) {
      read.consumer = loop;
      if (!isShort(facts, *loop)) {
        if (counters.empty() || !draft.verdictOf(*loop).parallel ||
            counters.pop_back_val()->coefficient(loop->counter).isZero())
          return 0;
      } else if (!std::exchange(hasShortLoop, false)) {
        times *= std::max<std::int64_t>(facts.host.tripsOf(*loop).constantTerm(), 1);
      }
    }
    return read.consumer && counters.empty() && producer.loops.front() == &top ? times : 0;
  }

  bool canRecompute(Read &read, Tests &needed) const {
    for (const CountedLoop *loop : read.producer.loops) {
      if (!draft.verdictOf(*loop).parallel || !loop->carried().empty())
        return false;
      addTests(needed, draft.verdictOf(*loop).tests);
    }
    std::optional<SetVector<Instruction *>> slice = sliceOf(facts.nest, read.producer);
    if (!slice || roundsByShape(draft, *read.consumer))
      return false;
    read.slice = std::move(*slice);
    return all_of(read.slice, [&](const Instruction *each) {
      return all_of(facts.memory.of(each), [&](const Access *input) {
        // An array whose size only the device knows is on a stack, which may have shrunk since.
        if (auto *variable = dyn_cast_or_null<AllocaInst>(input->object->root);
            variable && !facts.host.has(variable->getArraySize()))
          return false;
        return none_of(read.producer.writesMeanwhile, [&](const Access *write) {
          return facts.memory.conflict(*input, *write, Assume::Disjoint);
        });
      });
    });
  }

  /// Counts the passes over arrays. With `vanishes`, the nest has nothing else to do.
  bool savesTraffic(bool vanishes) const {
    std::set<std::pair<const CountedLoop *, const Object *>> before, after;
    for (const Read &read : reads)
      for (const CountedLoop *loop : {read.consumer, &top})
        for (const Access *access : facts.memory.in(*loop)) {
          before.emplace(loop, access->object);
          if (!arrays.contains(access->object) && (loop != &top || !vanishes))
            after.emplace(loop, access->object);
        }
    for (const Read &read : reads)
      for (const Instruction *each : read.slice)
        for (const Access *input : facts.memory.of(each))
          after.emplace(read.consumer, input->object);
    return after.size() < before.size();
  }

  void recompute(const Read &read) {
    const Producer &producer = read.producer;
    Instruction *load = draft[read.load->at];
    IRBuilder<> builder(load);
    SmallVector<Value *> counters;
    for (const Polynomial &counter : producer.counters)
      counters.push_back(draft.emit(builder, counter));
    ValueToValueMapTy values;
    const std::vector<BasicBlock *> blocks =
        insertIteration(draft, producer.loops, counters, producer.store->at, load, values);
    Value *value = cast<Instruction>(values[draft[producer.store->at]])->getOperand(0);
    builder.SetInsertPoint(load);
    load->replaceAllUsesWith(asStored(builder, value));
    for (BasicBlock *block : blocks)
      for (Instruction &each : make_early_inc_range(*block))
        if (each.mayHaveSideEffects())
          each.eraseFromParent();
    const CountedLoop *kernel = read.consumer;
    for (const CountedLoop *outer = kernel; outer; outer = outer->parent)
      if (draft.verdictOf(*outer).parallel)
        kernel = outer;
    addTag(*draft[kernel->counter], tags::fused);
    draft.remark(top, formatv("Loop fused into the loop at line {0}, which computes {1} for itself",
                              read.consumer->location.line, read.load->object->name));
  }

  Draft &draft;
  Facts &facts;
  const CountedLoop &top;
  SetVector<const Object *> arrays;
  std::vector<Read> reads;
  Tests tests;
};

/// The store whose value `load` reads in the same iteration, or null.
const Access *storeBefore(const Nest &nest, const Access &load, ArrayRef<const Access *> all) {
  const Access *found = nullptr;
  for (const Access *store : all) {
    if (!store->writes || !load.loop->encloses(store->loop))
      continue;
    const std::optional<std::int64_t> distance = (*store->offset - *load.offset).asConstant();
    if (distance && std::cmp_greater_equal(std::abs(*distance), std::max(store->bytes, load.bytes)))
      continue;
    const BasicBlock *block = store->at->getParent();
    if (found || distance != 0 || store->loop != load.loop ||
        getLoadStoreType(store->at) != load.at->getType() ||
        !(block == load.at->getParent() ? store->at->comesBefore(load.at)
                                        : nest.dominates(block, load.at->getParent())))
      return nullptr;
    found = store;
  }
  return found;
}

} // namespace

bool forwardScratch(Draft &draft, const CountedLoop &loop) {
  if (!draft.verdictOf(loop).parallel || !loop.cycle->isInnermost() || roundsByShape(draft, loop))
    return false;
  for (const Object &object : draft.facts.memory.objects) {
    const std::vector<const Access *> all = accessesToScratch(draft.facts, object);
    bool isForwarded = false;
    bool isRead = false;
    for (const Access *load : all) {
      const Access *store =
          load->reads && load->loop == &loop ? storeBefore(draft.nest, *load, all) : nullptr;
      if (store)
        draft[load->at]->replaceAllUsesWith(draft[store->at]->getOperand(0));
      isForwarded |= store != nullptr;
      isRead |= load->reads && !store;
    }
    if (!isForwarded)
      continue;
    if (!isRead) {
      for (const Access *store : all)
        if (store->writes)
          draft[store->at]->eraseFromParent();
      draft.leaveUnwritten(object);
      draft.remark(loop, formatv("The elements of {0} stay in registers", object.name));
    }
    return true;
  }
  return false;
}

bool recomputeScratch(Draft &draft, const CountedLoop &loop) {
  // A copy of an iteration leaves out its effects, so nothing may depend on those.
  const auto canBeCopied = [](const BasicBlock *block) {
    return all_of(*block, [](const Instruction &each) {
      return !isa<AllocaInst>(each) && (!each.mayHaveSideEffects() || each.use_empty()) &&
             (!each.isTerminator() || isa<BranchInst, SwitchInst>(each));
    });
  };
  return draft.verdictOf(loop).parallel && all_of(loop.cycle->blocks(), canBeCopied) &&
         !roundsByShape(draft, loop) && Recomputer(draft, loop).run();
}

} // namespace gangway
