#include "nest/Updates.h"
#include "rewrite/Rewrites.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {
namespace {

/// A store that combines an element with a value, and the load of that element.
struct Combination {
  const Access *store;
  LoadInst *load;
  Update update;
};

/// Whether the value of `load` is needed by `end` alone, in as many steps as an Update has.
bool leadsOnlyTo(const Instruction &load, const Instruction &end) {
  constexpr unsigned mostSteps = 4;
  SetVector<const User *> users(load.user_begin(), load.user_end());
  for (size_t next = 0; next < users.size() && users.size() <= mostSteps; ++next)
    if (users[next] != &end) {
      if (users[next]->use_empty() || cast<Instruction>(users[next])->mayHaveSideEffects())
        return false;
      users.insert_range(users[next]->users());
    }
  return users.size() <= mostSteps;
}

/// The checks of -Mbounds do not.
bool changesData(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return hasEffect(instruction) && (!call || !call->onlyAccessesInaccessibleMemory());
}

/// For `if (x > a[k]) a[k] = x`, and the like.
std::optional<Update> matchGuardedExtremum(StoreInst &store, LoadInst &load) {
  BasicBlock *block = store.getParent();
  BasicBlock *test = block->getSinglePredecessor();
  Instruction *branch = test ? test->getTerminator() : nullptr;
  Value *value = store.getValueOperand();
  CmpPredicate order;
  Value *left = nullptr;
  Value *right = nullptr;
  if (!branch || !block->getSingleSuccessor() || !block->getSingleSuccessor()->phis().empty() ||
      count_if(*block, changesData) != 1 ||
      !match(branch, m_Br(m_Cmp(order, m_Value(left), m_Value(right)), m_SpecificBB(block),
                          m_SpecificBB(block->getSingleSuccessor()))) ||
      !leadsOnlyTo(load, *branch) ||
      (std::pair(left, right) != std::pair<Value *, Value *>(value, &load) &&
       std::pair(left, right) != std::pair<Value *, Value *>(&load, value)))
    return std::nullopt;
  if (left == &load)
    order = CmpInst::getSwappedPredicate(order);
  switch (CmpInst::getStrictPredicate(order)) {
  case CmpInst::ICMP_SGT: return Update{AtomicRMWInst::Max, value};
  case CmpInst::ICMP_SLT: return Update{AtomicRMWInst::Min, value};
  case CmpInst::ICMP_UGT: return Update{AtomicRMWInst::UMax, value};
  case CmpInst::ICMP_ULT: return Update{AtomicRMWInst::UMin, value};
  case CmpInst::FCMP_OGT: return Update{AtomicRMWInst::FMax, value};
  case CmpInst::FCMP_OLT: return Update{AtomicRMWInst::FMin, value};
  default: return std::nullopt;
  }
}

/// Operations of one family may be done in any order.
AtomicRMWInst::BinOp familyOf(const Update &update) {
  return update.operation == AtomicRMWInst::Sub    ? AtomicRMWInst::Add
         : update.operation == AtomicRMWInst::FSub ? AtomicRMWInst::FAdd
                                                   : update.operation;
}

/// None unless `accesses` are all such pairs, with one operator and type.
std::vector<Combination> combinationsOf(ArrayRef<const Access *> accesses) {
  std::vector<Combination> found;
  for (size_t index = 0; index < accesses.size(); index += 2) {
    const Access &read = *accesses[index];
    const Access &write = *accesses[std::min(index + 1, accesses.size() - 1)];
    auto *load = dyn_cast<LoadInst>(read.at);
    auto *store = dyn_cast<StoreInst>(write.at);
    if (!load || !store || !read.isPlain() || !write.isPlain() || !read.offset ||
        read.offset != write.offset || read.loop != write.loop ||
        load->getType() != getLoadStoreType(store) || load->getAlign() < read.bytes ||
        !is_contained({4U, 8U}, read.bytes))
      return {};
    const std::optional<Update> update =
        load->getParent() != store->getParent() ? matchGuardedExtremum(*store, *load)
        : leadsOnlyTo(*load, *store)            ? matchUpdate(store->getValueOperand(), load)
                                                : std::nullopt;
    const auto isOld = [&](Value *value) {
      return value && (value == load || is_contained(load->users(), value));
    };
    if (!update || isOld(update->operand) || isOld(update->factor) ||
        (!found.empty() && (familyOf(*update) != familyOf(found[0].update) ||
                            load->getType() != found[0].load->getType())))
      return {};
    found.push_back({&write, load, *update});
  }
  return found;
}

/// Whether `value` is a quotient or a remainder that iterations of `loop` share unless its divisor
/// is 1, or is as large as their number.
bool repeats(Facts &facts, const CountedLoop &loop, Value *value) {
  Value *whole = nullptr;
  Value *by = nullptr;
  const bool isRemainder = match(value, m_ZExtOrSExtOrSelf(m_IRem(m_Value(whole), m_Value(by))));
  return (isRemainder || match(value, m_ZExtOrSExtOrSelf(m_IDiv(m_Value(whole), m_Value(by))))) &&
         facts.polynomials.of(whole).coefficient(loop.counter).asConstant() && !isa<Constant>(by) &&
         facts.memory.isInvariant(by, loop, Assume::Disjoint) &&
         !(isRemainder && (facts.polynomials.of(by) - facts.host.tripsOf(loop)).asConstant() >= 0);
}

/// Whether iterations of `loop` have the elements of `access` in common: all of them, or by turns.
bool isShared(Facts &facts, const CountedLoop &loop, const Access &access) {
  unsigned varying = 0;
  return access.offset && all_of(access.offset->atoms(), [&](const Polynomial::Atom &atom) {
           return (Nest::isCounter(atom.value) && atom.value != loop.counter) ||
                  facts.memory.isInvariant(atom.value, loop, Assume::Disjoint) ||
                  (++varying == 1 && repeats(facts, loop, atom.value));
         });
}

void makeAtomic(Draft &draft, const Combination &each) {
  auto *store = cast<StoreInst>(draft[each.store->at]);
  const bool isGuarded = each.load->getParent() != each.store->at->getParent();
  IRBuilder<> builder(store);
  if (isGuarded) {
    // The comparison stays, to spare most atomics.
    draft[each.load]->setAtomic(AtomicOrdering::Monotonic);
  }
  const Update &update = each.update;
  emitAtomicUpdate(
      builder,
      {update.operation, draft[update.operand], update.factor ? draft[update.factor] : nullptr},
      *store);
  store->eraseFromParent();
}

} // namespace

bool makeUpdatesAtomic(Draft &draft, const CountedLoop &loop) {
  Facts &facts = draft.facts;
  if (!draft.nest.isDeclaredIndependent(loop))
    return false;
  MapVector<const Object *, std::vector<const Access *>> byObject;
  for (const Access *access : sharedAccesses(facts, loop))
    byObject[access->object].push_back(access);
  bool changed = false;
  for (const auto &[object, accesses] : byObject) {
    // Two iterations that reach an update of the same elements race, whatever leads them there.
    const bool areShared =
        all_of(accesses, [&](const Access *each) { return isShared(facts, loop, *each); });
    const bool races = facts.races(loop, object->name) && !draft.verdictOf(loop).parallel;
    if (object->kind == Object::Kind::Private || !object->root ||
        !facts.memory.isInvariant(object->root, loop, Assume::Disjoint) || (!races && !areShared))
      continue;
    for (const Combination &each : combinationsOf(accesses)) {
      makeAtomic(draft, each);
      draft.remark(loop, "Updates of " + object->name + " are made atomic");
      changed = true;
    }
  }
  return changed;
}

} // namespace gangway
