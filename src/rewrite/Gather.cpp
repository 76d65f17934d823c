#include "rewrite/Rewrites.h"

using namespace llvm;

namespace gangway {
namespace {

/// Each holds a register or two until it is used.
constexpr size_t mostGathered = 40;

/// The ranges in which the distances between planes of an array must not lie.
class Gaps {
public:
  /// Adds that `load` and `store`, which is `distance` before it, do not overlap.
  void add(const Polynomial &distance, const Access &load, const Access &store) {
    const std::int64_t constant = distance.constantTerm();
    Gap gap{distance - Polynomial(constant), 1 - static_cast<std::int64_t>(load.bytes) - constant,
            static_cast<std::int64_t>(store.bytes) - 1 - constant};
    if (gap.distance.terms().begin()->second < 0)
      gap = {Polynomial() - gap.distance, -gap.high, -gap.low};
    const auto same = find_if(all, [&](const Gap &each) { return each.distance == gap.distance; });
    if (same == all.end())
      all.push_back(gap);
    else
      *same = {gap.distance, std::min(same->low, gap.low), std::max(same->high, gap.high)};
  }

  [[nodiscard]] Tests tests() const {
    const Polynomial up(1);
    const Polynomial down(-1);
    Tests tests;
    for (const auto &[distance, low, high] : all)
      tests.push_back({.entries = {up, down * distance, down, distance, up, Polynomial(-low), down,
                                   Polynomial(high)},
                       .unknowns = 1});
    return tests;
  }

private:
  struct Gap {
    Polynomial distance;
    std::int64_t low, high;
  };
  std::vector<Gap> all;
};

/// Goes through one block of a loop's body.
class Gatherer {
public:
  Gatherer(Draft &draft, const CountedLoop &loop) : draft(draft), facts(draft.facts), loop(loop) {}

  bool run(const BasicBlock &block) {
    for (const Instruction &each : block) {
      const std::vector<const Access *> made = facts.memory.of(&each);
      const Access *access = made.size() == 1 && made[0]->isPlain() ? made[0] : nullptr;
      if (!access && hasEffect(each))
        break;
      if (access && access->writes)
        stores.push_back(access);
      else if (access && stores.empty())
        ++held;
      else if (access && access->offset)
        gather(*access, *access->offset);
    }
    draft.relyOn(gaps.tests());
    return changed;
  }

private:
  void gather(const Access &load, const Polynomial &offset) {
    const auto isFixed = [&](Value *value) {
      return value == loop.counter || !loop.defines(value);
    };
    if (!load.object->root || !isFixed(load.object->root) || !offset.allAtoms(isFixed))
      return;
    std::vector<std::pair<Polynomial, const Access *>> passed;
    const Access *source = nullptr;
    for (const Access *store : reverse(stores)) {
      if (!facts.memory.conflict(load, *store, Assume::Disjoint))
        continue;
      if (store->object != load.object || !store->offset)
        return;
      const Polynomial distance = offset - *store->offset;
      if (distance.isZero() && getLoadStoreType(store->at) == load.at->getType()) {
        source = store;
        break;
      }
      const std::int64_t typical = facts.host.sample(distance);
      if (!facts.host.has(distance) || (typical > -static_cast<std::int64_t>(load.bytes) &&
                                        typical < static_cast<std::int64_t>(store->bytes)))
        return;
      if (!distance.asConstant())
        passed.emplace_back(distance, store);
    }
    // LLVM sees through the other cases by itself.
    Value *value = passed.empty() ? nullptr
                   : source       ? draft[source->at]->getOperand(0)
                                  : earlyCopyOf(load, offset);
    if (!value)
      return;
    for (const auto &[distance, store] : passed)
      gaps.add(distance, load, *store);
    draft[load.at]->replaceAllUsesWith(value);
    changed = true;
  }

  Value *earlyCopyOf(const Access &load, const Polynomial &offset) {
    for (const auto &[other, copy] : copies)
      if (other->object == load.object && other->offset == offset &&
          copy->getType() == load.at->getType())
        return copy;
    if (held >= mostGathered)
      return nullptr;
    ++held;
    IRBuilder<> builder(draft[stores.front()->at]);
    builder.SetCurrentDebugLocation(load.at->getDebugLoc());
    Value *address = builder.CreatePtrAdd(draft[load.object->root], draft.emit(builder, offset));
    Instruction *copy = builder.Insert(draft[load.at]->clone());
    copy->setOperand(0, address);
    return copies.emplace_back(&load, copy).second;
  }

  Draft &draft;
  Facts &facts;
  const CountedLoop &loop;
  std::vector<const Access *> stores;
  std::vector<std::pair<const Access *, Instruction *>> copies;
  size_t held = 0;
  Gaps gaps;
  bool changed = false;
};

} // namespace

bool gatherLoads(Draft &draft, const CountedLoop &loop) {
  // Should a test fail, a loop that is declared independent still runs in parallel.
  if (!loop.parent || !loop.children.empty() || draft.verdictOf(loop).parallel ||
      !draft.nest.isDeclaredIndependent(*loop.parent))
    return false;
  bool changed = false;
  for (const Item &item : loop.body)
    for (const BasicBlock *block : item.blocks)
      changed |= Gatherer(draft, loop).run(*block);
  return changed;
}

} // namespace gangway
