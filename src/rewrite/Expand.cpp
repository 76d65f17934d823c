// Distribution with scalar expansion. The iterations of a parallel loop are independent, so its
// body can be cut anywhere, if what the first part hands to the second goes through arrays.
#include "analysis/Strides.h"
#include "analysis/Temporaries.h"
#include "nest/Operations.h"
#include "rewrite/Rewrites.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

/// After a shorter loop, the next one finds its column in the cache.
constexpr std::int64_t shortestColumn = 64;

bool isLong(Facts &facts, const CountedLoop &loop) {
  return facts.host.tripsOf(loop).asConstant().value_or(shortestColumn) >= shortestColumn;
}

/// At least the trips of `loop`, as a value that the host has.
std::optional<Polynomial> mostTripsOf(Facts &facts, const CountedLoop &loop) {
  Polynomial trips = facts.host.tripsOf(loop);
  for (const CountedLoop *outer = loop.parent; outer; outer = outer->parent) {
    const std::optional<std::int64_t> step = trips.coefficient(outer->counter).asConstant();
    if (!step)
      return std::nullopt;
    trips = trips.with(outer->counter, *step > 0 ? facts.host.tripsOf(*outer) : Polynomial());
  }
  return facts.host.has(trips) ? std::optional(trips) : std::nullopt;
}

class Expander {
public:
  /// The second loop starts at the item `cut`.
  Expander(Draft &draft, const CountedLoop &loop, size_t cut)
      : draft(draft), facts(draft.facts), loop(loop) {
    for (const auto [index, item] : enumerate(loop.body))
      (index < cut ? first : second).insert_range(item.instructions());
    for (const Item &item : drop_begin(loop.body, cut))
      if (item.blocks.size() == 1)
        for (Instruction &each : *item.blocks.front())
          if (canComeFirst(each)) {
            second.remove(&each);
            first.insert(&each);
          }
  }

  bool run() {
    std::vector<Instruction *> handed;
    for (Instruction *each : first)
      if (any_of(each->users(), [&](User *to) { return second.contains(cast<Instruction>(to)); }) &&
          !canRepeat(each))
        handed.push_back(each);
    const std::optional<Polynomial> length = mostTripsOf(facts, loop);
    if ((!handed.empty() && !length) || any_of(handed, [&](const Instruction *each) {
          return !each->getType()->isFloatingPointTy() && !each->getType()->isIntegerTy();
        }))
      return false;
    cut(handed, length.value_or(Polynomial()));
    draft.relyOn(draft.verdictOf(loop).tests);
    draft.remark(loop, "Loop distributed, so that its parts are scheduled separately");
    for (const Instruction *each : handed)
      if (const std::string name = nameOf(each); !name.empty())
        draft.remark(loop, formatv("The scalar {0} is expanded to an array", name));
    return true;
  }

private:
  /// Whether `each` can pass the code between the cut and itself, as a store of the sum does.
  bool canComeFirst(const Instruction &each) const {
    if (isa<PHINode>(each) || each.isTerminator() || &each == loop.next(loop.counter) ||
        (hasEffect(each) && !isa<StoreInst>(each)) || any_of(each.operands(), [&](Value *operand) {
          return second.contains(dyn_cast<Instruction>(operand));
        }))
      return false;
    const auto isAlone = [&](const Access *own) {
      return own->isPlain() && none_of(facts.memory.in(loop), [&](const Access *other) {
               return other != own && second.contains(other->at) &&
                      facts.memory.conflict(*own, *other, Assume::Disjoint);
             });
    };
    // Arithmetic that only the second part needs stays there.
    return all_of(facts.memory.of(&each), isAlone) && leadsToStores(each);
  }

  bool leadsToStores(const Instruction &each) const {
    return isa<StoreInst>(each) || (!each.use_empty() && all_of(each.users(), [&](const User *to) {
             const auto &user = *cast<Instruction>(to);
             return user.getParent() == each.getParent() && !isa<PHINode>(user) &&
                    leadsToStores(user);
           }));
  }

  /// Whether the second loop can compute `value` for itself.
  bool canRepeat(Instruction *value) const {
    SetVector<Instruction *> slice;
    slice.insert(value);
    for (size_t next = 0; next < slice.size(); ++next) {
      if (isa<PHINode>(slice[next]) || hasEffect(*slice[next]) ||
          !facts.memory.isUnchanged(*slice[next], &loop, Assume::Disjoint))
        return false;
      for (Value *operand : slice[next]->operand_values())
        if (loop.defines(operand) && operand != loop.counter)
          slice.insert(cast<Instruction>(operand));
    }
    return true;
  }

  /// That of the variable which `value` is, or from which it is made.
  std::string nameOf(const Instruction *value) const {
    while (value && !isa<PHINode>(value)) {
      const auto from = find_if(value->operand_values(),
                                [&](const Value *operand) { return loop.defines(operand); });
      value = from == value->value_op_end() ? nullptr : cast<Instruction>(*from);
    }
    return value && value != loop.counter ? variableName(*value) : "";
  }

  void cut(ArrayRef<Instruction *> handed, const Polynomial &length) {
    const LoopParts before = draft.partsOf(loop);
    ValueToValueMapTy again;
    draft.repeatAfter(loop, again);
    const LoopParts after(*cast<PHINode>(again[before.counter]));
    std::vector<Instruction *> unwanted;
    for (Instruction *each : concat<Instruction *const>(first, second))
      if (hasEffect(*each))
        unwanted.push_back(first.contains(each) ? cast<Instruction>(again[draft[each]])
                                                : draft[each]);
    IRBuilder<> builder(before.header->getContext());
    for (Instruction *each : handed) {
      Instruction *value = draft[each];
      Type *type = value->getType();
      builder.SetInsertPoint(before.preheader->getTerminator());
      AllocaInst *array =
          createSharedTemporary(builder, type, draft.emit(builder, length), nameOf(each) + ".all");
      builder.SetInsertPoint(before.increment->getParent()->getTerminator());
      builder.CreateStore(value, builder.CreateGEP(type, array, before.counter));
      builder.SetInsertPoint(after.body->getFirstInsertionPt());
      again[value]->replaceAllUsesWith(
          builder.CreateLoad(type, builder.CreateGEP(type, array, after.counter)));
    }
    for (Instruction *each : unwanted) {
      each->replaceAllUsesWith(PoisonValue::get(each->getType()));
      each->eraseFromParent();
    }
  }

  Draft &draft;
  Facts &facts;
  const CountedLoop &loop;
  SetVector<Instruction *> first, second;
};

} // namespace

bool expandScalars(Draft &draft, const CountedLoop &loop) {
  Facts &facts = draft.facts;
  if (!draft.verdictOf(loop).parallel || loop.children.size() < 2 || !loop.carried().empty() ||
      !loop.arrayReductions.empty() || loop.chunk || isShort(facts, loop) ||
      (loop.directive && loop.directive->clauses.depth > 1) || !canDistribute(draft, loop))
    return false;
  for (const CountedLoop *outer = loop.parent; outer; outer = outer->parent)
    if (draft.verdictOf(*outer).parallel)
      return false;
  bool followsLoop = false;
  for (const auto [index, item] : enumerate(loop.body)) {
    const CountedLoop *inner = item.loop;
    if (!inner || !isLong(facts, *inner))
      continue;
    if (std::exchange(followsLoop, true) && draft.verdictOf(*inner).parallel &&
        !saysLevel(*inner) && !loop.defines(inner->trips) &&
        scatterOf(facts, loop, *inner) < scatterOf(facts, *inner, *inner))
      return Expander(draft, loop, index).run();
  }
  return false;
}

} // namespace gangway
