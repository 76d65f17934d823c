// Fusion of neighbouring nests, where each iteration of the second needs no more of the first than
// its iteration of the same number.
#include "analysis/WorkingSet.h"
#include "nest/Operations.h"
#include "rewrite/Fusion.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

/// A larger body would lose more by its registers than it saves. Nests that have no array in common
/// save only a launch.
constexpr size_t mostAccesses = 64, mostUnrelatedAccesses = 16;
/// What a thread's registers hold.
constexpr std::uint64_t registerBytes = 1024;
/// On an H200, a launch is worth more than a stencil's shared reads up to about so many points.
constexpr double pointsOfSmallNest = 2e6;

/// The tightly nested parallel loops from `top`, if they hold nothing but plain work on elements.
LoopChain elementwiseNest(const Draft &draft, const CountedLoop &top) {
  Facts &facts = draft.facts;
  const auto isPlain = [&](const CountedLoop &loop) {
    return draft.verdictOf(loop).parallel && loop.carried().empty() && !loop.chunk &&
           !facts.doubtOf(loop) && !top.defines(loop.trips);
  };
  const auto isIdle = [&](const Item &item) {
    return item.loop || (item.blocks.size() == 1 &&
                         none_of(item.instructions(), [](auto *each) { return hasEffect(*each); }));
  };
  if (!isPlain(top))
    return {};
  LoopChain loops{&top};
  for (const CountedLoop *loop = &top;
       loop->children.size() == 1 && loop->children.front()->unconditional &&
       isPlain(*loop->children.front()) && all_of(loop->body, isIdle);)
    loops.push_back(loop = loop->children.front());
  const bool isSimple = all_of(loops.back()->cycle->getLoopsInPreorder(),
                               [&](const Loop *cycle) {
                                 const CountedLoop *inner = draft.nest.loopAt(cycle->getHeader());
                                 return inner == loops.back() || (inner && isShort(facts, *inner));
                               }) &&
                        all_of(facts.memory.in(top),
                               [&](const Access *access) {
                                 return access->isPlain() && access->bytes &&
                                        access->object->kind != Object::Kind::Private;
                               }) &&
                        all_of(top.cycle->blocks(), [](const BasicBlock *block) {
                          return all_of(*block, [](const Instruction &each) {
                            return isa<StoreInst>(each) || !hasEffect(each);
                          });
                        });
  return isSimple && !roundsByShape(draft, top) ? loops : LoopChain();
}

/// Which of `loops` a grid gives to neighbouring threads.
size_t fastestOf(Facts &facts, const LoopChain &loops) {
  size_t fastest = loops.size() - 1;
  for (size_t level = fastest; level-- > 0;)
    if (const double scatter = scatterOf(facts, *loops[level], *loops.back());
        scatter > 0 && scatter < scatterOf(facts, *loops[fastest], *loops.back()))
      fastest = level;
  return fastest;
}

/// The loop that follows `loop`, if the code `between` them could as well come before both.
const CountedLoop *nextAfter(const Facts &facts, const CountedLoop &loop,
                             std::vector<Instruction *> &between) {
  for (BasicBlock *block = loop.cycle->getHeader()->getTerminator()->getSuccessor(1); block;
       block = block->getSingleSuccessor()) {
    if (const CountedLoop *next = facts.nest.loopAt(block))
      return next->parent == loop.parent ? next : nullptr;
    if (!block->getSinglePredecessor())
      return nullptr;
    for (Instruction &each : drop_end(*block)) {
      if (isa<PHINode, AllocaInst>(each) || hasEffect(each) || isStackMark(each) ||
          !facts.memory.isUnchanged(each, &loop, Assume::Disjoint))
        return nullptr;
      if (!each.isLifetimeStartOrEnd())
        between.push_back(&each);
      else if (any_of(facts.memory.objects,
                      [&](const Object &object) { return object.root == each.getOperand(0); }))
        return nullptr;
    }
  }
  return nullptr;
}

bool isKnownToBeSmall(Facts &facts, const LoopChain &loops) {
  double points = 1;
  for (const CountedLoop *loop : loops) {
    const std::optional<std::int64_t> trips = facts.host.tripsOf(*loop).asConstant();
    if (!trips)
      return false;
    points *= static_cast<double>(*trips);
  }
  return points <= pointsOfSmallNest;
}

/// Whether a thread takes several points of either nest, and would have no room for as many of
/// both. Fused, such nests are up to a fifth slower on an H200, even with many arrays in common.
bool crowdsOutStencil(Facts &facts, const LoopChain &first, const LoopChain &second) {
  if (isKnownToBeSmall(facts, first) || !writtenOutSize(facts, *first.back()) ||
      !writtenOutSize(facts, *second.back()))
    return false;
  const WorkingSet earlier(facts, *first.back());
  const WorkingSet later(facts, *second.back());
  const size_t fastest = fastestOf(facts, first);
  bool isCrowded = false;
  for (const auto [level, one, other] : enumerate(first, second)) {
    if (level == fastest || isShort(facts, *one) ||
        (!earlier.isStencilAlong(*one) && !later.isStencilAlong(*other)))
      continue;
    if (earlier.bytesIfFused(*one, later, *other) <= registerBytes)
      return false;
    isCrowded = true;
  }
  return isCrowded;
}

bool isWorthFusing(Facts &facts, const LoopChain &first, const LoopChain &second) {
  const std::vector<const Access *> earlier = facts.memory.in(*first.front());
  const std::vector<const Access *> later = facts.memory.in(*second.front());
  const bool areRelated = any_of(earlier, [&](const Access *one) {
    return any_of(later, [&](const Access *other) { return one->object == other->object; });
  });
  return earlier.size() + later.size() <= (areRelated ? mostAccesses : mostUnrelatedAccesses) &&
         fastestOf(facts, first) == fastestOf(facts, second);
}

/// Whether the nests meet only in iterations of the same number.
bool canFuse(Facts &facts, const LoopChain &first, const LoopChain &second, Tests &tests) {
  const std::vector<const Access *> earlier = facts.memory.in(*first.front());
  const std::vector<const Access *> later = facts.memory.in(*second.front());
  for (const Access *access : concat<const Access *const>(earlier, later))
    if (!first.back()->encloses(access->loop) && !second.back()->encloses(access->loop) &&
        !(facts.memory.isUnchanged(*access->at, first.front(), Assume::Disjoint) &&
          facts.memory.isUnchanged(*access->at, second.front(), Assume::Disjoint)))
      return false;
  return all_of(zip_equal(first, second), [&](const auto &level) {
    const auto [one, other] = level;
    DependenceTest test(facts, {*one, Iterations::Order::Different, *one, other}, Assume::Disjoint,
                        tests);
    return all_of(earlier, [&](const Access *early) {
      return all_of(later, [&](const Access *late) { return test.areApart(*early, *late); });
    });
  });
}

} // namespace

bool fuseWithNext(Draft &draft, const CountedLoop &loop) {
  Facts &facts = draft.facts;
  for (const CountedLoop *outer = loop.parent; outer; outer = outer->parent)
    if (draft.verdictOf(*outer).parallel)
      return false;
  std::vector<Instruction *> between;
  const CountedLoop *next = nextAfter(facts, loop, between);
  const LoopChain first = next ? elementwiseNest(draft, loop) : LoopChain();
  const LoopChain second = first.empty() ? LoopChain() : elementwiseNest(draft, *next);
  if (second.empty() || !equal(first, second, [&](const auto *one, const auto *other) {
        return facts.host.tripsOf(*one) == facts.host.tripsOf(*other);
      }))
    return false;
  std::vector<StoreInst *> handed;
  for (const Access *store : facts.memory.in(loop))
    if (store->writes && any_of(facts.memory.in(*next), [&](const Access *load) {
          return load->reads && facts.memory.conflict(*store, *load, Assume::Disjoint);
        }))
      handed.push_back(cast<StoreInst>(store->at));
  Tests tests;
  if (!all_of(handed, [](StoreInst *each) { return canBeAsStored(getLoadStoreType(each)); }) ||
      !isWorthFusing(facts, first, second) ||
      (handed.empty() && crowdsOutStencil(facts, first, second)) ||
      !canFuse(facts, first, second, tests))
    return false;

  for (Instruction *each : between)
    draft[each]->moveBefore(draft.partsOf(loop).preheader->getTerminator()->getIterator());
  for (StoreInst *store : handed) {
    IRBuilder<> builder(draft[store]);
    draft[store]->setOperand(0, asStored(builder, draft[store]->getValueOperand()));
  }
  SmallVector<Value *> counters;
  for (const auto [one, other] : zip_equal(first, second)) {
    counters.push_back(draft[one->counter]);
    draft.relyOn(draft.verdictOf(*other).tests);
  }
  ValueToValueMapTy values;
  insertIteration(draft, second, counters, second.back()->cycle->getLoopLatch()->getTerminator(),
                  draft[first.back()->cycle->getLoopLatch()->getTerminator()], values);
  for (BasicBlock *block : next->cycle->blocks())
    for (Instruction &each : *block)
      if (isa<StoreInst>(each))
        draft[&each]->eraseFromParent();
  addTag(*draft[loop.counter], tags::fused);
  draft.relyOn(tests);
  draft.remark(*next, formatv("Loop fused with the loop at line {0}", loop.location.line));
  return true;
}

} // namespace gangway
