// `m = m > x ? m : x` takes a NaN and forgets it at the next step, with all that came before. Where
// no NaN is met, the order does not matter:
//
//   for (i...) { b[i] = f(a[i]); m = maximum(m, a[i]); }    in parallel, and keeps any NaN
//   if (isnan(m)) { m = start; for (i...) m = m > a[i] ? m : a[i]; }
//
// If the loop overwrites what the steps read, both searches come before it.
#include "analysis/Strides.h"
#include "nest/Operations.h"
#include "rewrite/Rewrites.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {
namespace {

class Recheck {
public:
  Recheck(Draft &draft, const CountedLoop &loop) : draft(draft), facts(draft.facts), loop(loop) {
    for (const Carried &carried : draft.verdictOf(loop).carried)
      if (carried.kind == Carried::Kind::Reduced && !carried.exact)
        extrema.push_back(&carried);
  }

  bool run() {
    if (extrema.empty() || !findSlice())
      return false;
    if (!findPlace())
      return any_of(facts.memory.in(loop), [&](const Access *each) {
        return slice.contains(each->at) && forwardWithinIteration(draft, *each);
      });
    rewrite();
    draft.relyOn(tests);
    for (const Carried *each : extrema)
      draft.remark(loop, "If it meets a NaN, the search for " + variableName(*each->phi) +
                             " is repeated in order" +
                             (canFollow ? "" : "; a 'reduction' clause would save a pass"));
    return true;
  }

private:
  bool isLocal(const Access &access) const {
    return loop.encloses(access.object->scope) && !access.object->perThread &&
           !access.object->escapes;
  }
  bool setsLocal(const Instruction &instruction) const {
    return isa<StoreInst, MemIntrinsic>(instruction) &&
           all_of(facts.memory.of(&instruction),
                  [&](const Access *each) { return !each->writes || isLocal(*each); });
  }

  /// Finds what the extrema are computed from, and whether that can be done again.
  bool findSlice() {
    for (const Carried *each : extrema)
      slice.insert(each->phi);
    for (BasicBlock *block : loop.cycle->blocks())
      for (Instruction &each : *block)
        if (each.isTerminator() || setsLocal(each))
          slice.insert(&each);
        else if (isOperation(&each, Operation::ArrayReduction) &&
                 isLocal(*facts.memory.of(&each).front()))
          return false;
    for (size_t next = 0; next < slice.size(); ++next)
      for (Value *operand : slice[next]->operand_values())
        if (loop.defines(operand))
          slice.insert(cast<Instruction>(operand));
    return none_of(slice, [&](const Instruction *each) {
      return (hasEffect(*each) && !setsLocal(*each)) ||
             any_of(facts.memory.of(each), [](auto *access) { return access->object->perThread; });
    });
  }

  /// Whether `second` may run after `first` in one iteration of `scope`.
  static bool mayFollow(const Access &second, const Access &first, const CountedLoop &scope) {
    const BasicBlock *target = second.at->getParent();
    if (target == first.at->getParent() && first.at->comesBefore(second.at))
      return true;
    df_iterator_default_set<const BasicBlock *> reached;
    reached.insert(scope.cycle->getHeader());
    const BasicBlock *start = first.at->getParent();
    return any_of(successors(start), [&](const BasicBlock *next) {
      return is_contained(depth_first_ext(next, reached), target);
    });
  }

  /// A search may follow the loop if it reads only final values, and precede it if only first ones.
  bool findPlace() {
    const std::vector<const Access *> accesses = facts.memory.in(loop);
    DependenceTest anywhere(facts, {loop}, Assume::Disjoint, tests);
    const auto isSearched = [&](const Access *each) {
      return each->reads && slice.contains(each->at) && !isLocal(*each);
    };
    for (const Access *read : make_filter_range(accesses, isSearched))
      for (const Access *write : accesses) {
        if (!write->writes || anywhere.areApart(*read, *write))
          continue;
        const CountedLoop *common = read->loop;
        while (!common->encloses(write->loop))
          common = common->parent;
        for (const CountedLoop *each = common; each != loop.parent; each = each->parent)
          if (const std::vector doubted = inDoubt(facts, *each, {read, write});
              !doubted.empty() &&
              !DependenceTest(facts, {*each, Iterations::Order::Different}, Assume::Disjoint, tests)
                   .areApart(*read, *write))
            return false;
        canFollow &= !mayFollow(*write, *read, *common);
        canPrecede &= !mayFollow(*read, *write, *common);
      }
    return canFollow || canPrecede;
  }

  /// Gives a search its own private variable, and its own addresses in that.
  void cloneAddress(Instruction &address, ValueToValueMapTy &copies) {
    if (loop.defines(&address))
      return;
    Instruction *own = draft[&address]->clone();
    own->insertAfter(draft[&address]);
    RemapInstruction(own, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
    copies[draft[&address]] = own;
    for (User *user : address.users())
      if (auto *part = dyn_cast<GetElementPtrInst>(user))
        cloneAddress(*part, copies);
  }

  /// Adds a copy of the loop that only searches, from the end of `entry` to `exit`.
  void addSearch(BasicBlock *entry, BasicBlock *exit, ValueToValueMapTy &copies) {
    const LoopParts parts = draft.partsOf(loop);
    copies[parts.preheader] = entry;
    copies[parts.exit] = exit;
    for (const Object &object : facts.memory.objects)
      if (loop.encloses(object.scope))
        cloneAddress(*cast<Instruction>(object.root), copies);
    draft.repeat(loop, copies);
    BranchInst::Create(cast<BasicBlock>(copies[parts.header]), entry);
    for (BasicBlock *block : loop.cycle->blocks())
      for (Instruction &each : *block)
        if (!slice.contains(&each) &&
            (hasEffect(each) || isOperation(&each, Operation::ArrayReduction))) {
          auto *unwanted = cast<Instruction>(copies[draft[&each]]);
          unwanted->replaceAllUsesWith(PoisonValue::get(each.getType()));
          unwanted->eraseFromParent();
        }
  }

  void keepInOrder(ValueToValueMapTy &copies) {
    for (BasicBlock *block : loop.cycle->blocks())
      for (Instruction &each : *block)
        if (Nest::isCounter(&each))
          addTag(*cast<Instruction>(copies[draft[&each]]), tags::recheck);
        else if (isOperation(&each, Operation::LoopTag))
          cast<Instruction>(copies[draft[&each]])->eraseFromParent();
  }

  /// Turns each step into one that keeps a NaN from either side.
  static void keepNaNs(const Carried &carried, function_ref<Instruction *(Instruction *)> copyOf) {
    for (Instruction *original : carried.operations) {
      Instruction *step = copyOf(original);
      const auto [left, right] = operandsOfExtremum(*step);
      IRBuilder<> builder(step);
      Value *kept = createOperation(builder, Operation::Fold,
                                    static_cast<unsigned>(carried.fold.value_or(Fold::Max)),
                                    step->getType(), {left, right});
      step->replaceAllUsesWith(kept);
    }
  }

  void rewrite() {
    const LoopParts parts = draft.partsOf(loop);
    const auto newBlock = [&] {
      return BasicBlock::Create(parts.header->getContext(), "", parts.header->getParent());
    };
    BasicBlock *check = newBlock();
    BasicBlock *again = newBlock();
    BasicBlock *done = newBlock();
    BasicBlock *join = newBlock();
    std::vector<std::vector<Use *>> laterUses;
    for (const Carried *each : extrema) {
      std::vector<Use *> &uses = laterUses.emplace_back();
      for (const Use &use : each->phi->uses())
        if (auto *user = cast<Instruction>(use.getUser()); !loop.defines(user))
          uses.push_back(&draft[user]->getOperandUse(use.getOperandNo()));
    }

    ValueToValueMapTy ordered;
    addSearch(again, done, ordered);
    keepInOrder(ordered);
    BranchInst::Create(join, done);
    ValueToValueMapTy ahead;
    if (canFollow) {
      parts.header->getTerminator()->setSuccessor(1, check);
      BranchInst::Create(parts.exit, join);
    } else {
      BasicBlock *first = newBlock();
      addSearch(first, check, ahead);
      parts.preheader->getTerminator()->replaceSuccessorWith(parts.header, first);
      parts.header->replacePhiUsesWith(parts.preheader, join);
      BranchInst::Create(parts.header, join);
    }
    const auto inParallel = [&](Instruction *original) {
      return canFollow ? draft[original] : cast<Instruction>(ahead[draft[original]]);
    };

    IRBuilder<> builder(check);
    builder.SetCurrentDebugLocation(parts.header->getTerminator()->getDebugLoc());
    Value *metNaN = builder.getFalse();
    for (const auto [each, uses] : zip_equal(extrema, laterUses)) {
      Value *found = inParallel(each->phi);
      metNaN = builder.CreateOr(builder.CreateFCmpUNO(found, found), metNaN);
      PHINode *result = PHINode::Create(found->getType(), 2, each->phi->getName(), join->begin());
      result->addIncoming(found, check);
      result->addIncoming(ordered[draft[each->phi]], done);
      for (Use *use : uses)
        use->set(result);
      keepNaNs(*each, inParallel);
    }
    builder.CreateCondBr(metNaN, again, join);
  }

  Draft &draft;
  Facts &facts;
  const CountedLoop &loop;
  std::vector<const Carried *> extrema;
  SetVector<Instruction *> slice;
  bool canFollow = true, canPrecede = true;
  Tests tests;
};

/// Whether each thread of an outer loop had better run all of `loop`, whatever its verdict.
bool isLeftToOneThread(Draft &draft, const CountedLoop &loop) {
  Facts &facts = draft.facts;
  for (const CountedLoop *outer = loop.parent; outer && !loop.directive; outer = outer->parent)
    if (draft.verdictOf(*outer).parallel &&
        (isShort(facts, loop) || scatterOf(facts, *outer, loop) <= scatterOf(facts, loop, loop)))
      return true;
  return false;
}

} // namespace

bool recheckExtrema(Draft &draft, const CountedLoop &loop) {
  return !draft.verdictOf(loop).reason.empty() && !isLeftToOneThread(draft, loop) &&
         Recheck(draft, loop).run();
}

} // namespace gangway
