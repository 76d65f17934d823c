#include "analysis/GangLoops.h"
#include "analysis/Strides.h"
#include "analysis/Temporaries.h"
#include "nest/Operations.h"
#include "rewrite/Rewrites.h"

using namespace llvm;

namespace gangway {
namespace {

constexpr size_t mostStatements = 48;

/// What an iteration is there for: effects, or a value that the loop leaves.
struct Statement {
  std::vector<Instruction *> roots;
  const CountedLoop *loop = nullptr; ///< If that is all that it is.
  /// All that it needs from the loop. Statements that share some of that each compute it.
  SetVector<Instruction *> slice;
  std::vector<const Access *> accesses;
};
using Statements = ArrayRef<Statement>;

class Distributor {
public:
  Distributor(Draft &draft, const CountedLoop &loop)
      : draft(draft), facts(draft.facts), loop(loop), verdict(draft.verdictOf(loop)),
        tests(verdict.tests) {}

  /// Given `product`, it sets that inner loop apart. Otherwise it looks for a cut that is
  /// worthwhile.
  bool run(const CountedLoop *product = nullptr) {
    findStatements();
    if (statements.size() < 2 || statements.size() > mostStatements)
      return false;
    const std::vector<Statements> parts = findParts();
    const size_t count = product            ? beforeOrWith(*product, parts)
                         : verdict.parallel ? beforeTightNest(parts)
                                            : beforeOtherKind(parts);
    if (count == statements.size())
      return false;
    cutAfter(count);
    draft.relyOn(tests);
    draft.remark(loop, "Loop distributed, so that its parts are scheduled separately");
    return true;
  }

private:
  void findStatements() {
    for (const Item &item : loop.body) {
      const size_t first = positions.size();
      for (const Instruction *each : item.instructions()) {
        const size_t position = item.blocks.size() > 1 ? first : positions.size();
        positions[each] = position;
        owners[each] = &item;
      }
    }
    std::map<size_t, Statement> found;
    for (const Item &item : loop.body)
      for (Instruction *each : item.instructions())
        if (hasEffect(*each)) {
          found[positions[each]].roots.push_back(each);
          found[positions[each]].loop = item.loop;
        }
    for (auto &[position, statement] : found)
      findSlice(statement);
    for (const Carried &carried : verdict.carried) {
      if (all_of(carried.phi->users(), [&](const User *user) { return loop.defines(user); }))
        continue;
      // A running value ends in the last loop that uses it. Computed again as a reduction, it would
      // round differently from the last value that was stored.
      size_t position = positions.lookup(loop.next(carried.phi));
      for (const auto &[later, statement] : found)
        if (carried.kind == Carried::Kind::Dependent && statement.slice.contains(carried.phi))
          position = std::max(position, later);
      found[position].roots.push_back(carried.phi);
      findSlice(found[position]);
    }
    for (auto &[position, statement] : found)
      statements.push_back(std::move(statement));
  }

  void findSlice(Statement &statement) {
    SetVector<Instruction *> &slice = statement.slice;
    slice.clear();
    statement.accesses.clear();
    slice.insert_range(statement.roots);
    SmallPtrSet<const Item *, 4> entered;
    for (size_t next = 0; next < slice.size(); ++next) {
      append_range(statement.accesses, facts.memory.of(slice[next]));
      for (Value *operand : slice[next]->operand_values())
        if (loop.defines(operand))
          slice.insert(cast<Instruction>(operand));
      if (const Item *item = owners.lookup(slice[next]);
          item && item->blocks.size() > 1 && entered.insert(item).second)
        for (BasicBlock *block : item->blocks)
          slice.insert(block->getTerminator());
    }
  }

  bool isPrivate(const Access &access) const { return loop.encloses(access.object->scope); }

  /// Whether all iterations of `first` may come before any of `second`.
  bool canPrecede(const Statement &first, const Statement &second) {
    const auto needs = [](const Statement &user, const Statement &other) {
      return any_of(other.roots, [&](Instruction *root) {
        return hasEffect(*root) && user.slice.contains(root);
      });
    };
    if (needs(first, second) || needs(second, first))
      return false;
    for (const Access *early : first.accesses)
      for (const Access *late : second.accesses) {
        if (early->object == late->object && isPrivate(*early))
          return false;
        const bool inOrder = positions.lookup(early->at) < positions.lookup(late->at);
        if ((!inOrder || !verdict.parallel) &&
            !(inOrder ? reversed : anyOrder).areApart(*late, *early))
          return false;
      }
    return true;
  }

  /// The shortest runs of statements that can each be a loop.
  std::vector<Statements> findParts() {
    std::vector<Statements> parts;
    size_t begin = 0;
    size_t end = 0;
    for (size_t first = 0; first < statements.size(); ++first) {
      end = std::max(end, first + 1);
      for (size_t second = statements.size(); second > end; --second)
        if (!canPrecede(statements[first], statements[second - 1]))
          end = second;
      if (end == first + 1) {
        parts.push_back(Statements(statements).slice(begin, end - begin));
        begin = end;
      }
    }
    return parts;
  }

  bool isParallel(Statements part) const {
    SetVector<const Access *> accesses;
    for (const Statement &statement : part) {
      accesses.insert_range(make_filter_range(
          statement.accesses, [&](const Access *each) { return !isPrivate(*each); }));
      if (any_of(verdict.carried, [&](const Carried &each) {
            return !each.exact && statement.slice.contains(each.phi);
          }))
        return false;
    }
    Tests unused;
    return !findDependence(facts, inDoubt(facts, loop, {accesses.begin(), accesses.end()}),
                           {loop, Iterations::Order::Different}, Assume::Disjoint, unused);
  }

  /// The parallel loop that is all of `part`, or null.
  const CountedLoop *nestOf(Statements part) const {
    const CountedLoop *inner = part.size() == 1 ? part.front().loop : nullptr;
    return inner && draft.verdictOf(*inner).parallel && !isShort(facts, *inner) &&
                   !loop.defines(inner->trips)
               ? inner
               : nullptr;
  }

  static size_t beforeOrWith(const CountedLoop &inner, ArrayRef<Statements> parts) {
    size_t count = 0;
    for (const Statements &part : parts) {
      if (part.size() == 1 && part.front().loop == &inner)
        return count ? count : 1;
      count += part.size();
    }
    return count;
  }

  /// For a sequential loop: the statements that are parallel together, or that are as bad as the
  /// first. A part that is one parallel loop is set apart for interchange.
  size_t beforeOtherKind(ArrayRef<Statements> parts) const {
    const bool parallel = isParallel(parts.front());
    size_t count = parts.front().size();
    for (const Statements &next : parts.drop_front()) {
      if (parallel ? !isParallel(Statements(statements).take_front(count + next.size()))
                   : isParallel(next) || nestOf(next) || nestOf(parts.front()))
        break;
      count += next.size();
    }
    return count;
  }

  /// For a parallel loop: the statements up to, or of, an inner loop that it should share a grid
  /// with, because this loop walks memory better or because they reuse what they read.
  size_t beforeTightNest(ArrayRef<Statements> parts) const {
    size_t count = 0;
    for (const Statements &part : parts) {
      const CountedLoop *inner = nestOf(part);
      if (inner && !saysLevel(*inner) && inner->carried().empty() &&
          (scatterOf(facts, loop, *inner) < scatterOf(facts, *inner, *inner) ||
           (inner->children.size() == 1 && !inner->children.front()->carried().empty() &&
            !isShort(facts, *inner->children.front()))))
        return count ? count : 1;
      count += part.size();
    }
    return count;
  }

  /// The loop keeps the first `count` statements, and a copy after it takes the others.
  void cutAfter(size_t count) {
    ValueToValueMapTy second;
    draft.repeatAfter(loop, second);
    SmallPtrSet<const BasicBlock *, 32> inside;
    for (BasicBlock *block : loop.cycle->blocks())
      inside.insert(draft[block]);

    for (const auto [index, statement] : enumerate(statements))
      for (Instruction *root : statement.roots) {
        Instruction *kept = draft[root];
        auto *moved = cast<Instruction>(second[kept]);
        if (hasEffect(*root)) {
          Instruction *unwanted = index < count ? moved : kept;
          unwanted->replaceAllUsesWith(PoisonValue::get(root->getType()));
          unwanted->eraseFromParent();
        } else if (index >= count) {
          kept->replaceUsesWithIf(moved, [&](Use &use) {
            return !inside.contains(cast<Instruction>(use.getUser())->getParent());
          });
        }
      }
  }

  Draft &draft;
  Facts &facts;
  const CountedLoop &loop;
  const Verdict &verdict;
  Tests tests;
  DependenceTest reversed{facts, {loop, Iterations::Order::Earlier}, Assume::Disjoint, tests};
  DependenceTest anyOrder{facts, {loop}, Assume::Disjoint, tests};
  DenseMap<const Value *, size_t> positions; ///< In an iteration; the same for all of an item.
  DenseMap<const Value *, const Item *> owners;
  std::vector<Statement> statements;
};

/// Whether the loops of a `parallel` construct will each get a kernel, so that all gangs have ended
/// one before any starts the next.
bool willBeSplit(const Facts &facts) {
  const Nest &nest = facts.nest;
  return nest.region.numGangs.empty() && nest.arrayReductions.empty() &&
         none_of(nest.loops, [&](const CountedLoop &each) {
           return asksForGangs(nest, each) &&
                  (each.parent || !each.unconditional || writesOuterPrivate(facts, each));
         });
}

} // namespace

bool saysLevel(const CountedLoop &loop) {
  const LoopClauses clauses = loop.directive ? loop.directive->clauses : LoopClauses();
  return clauses.gang || clauses.worker || clauses.vector || clauses.depth > 1;
}

bool canDistribute(const Draft &draft, const CountedLoop &loop) {
  const Region &region = draft.nest.region;
  const bool isAlone =
      !loop.parent && loop.unconditional && region.numGangs.empty() &&
      none_of(draft.nest.loops, [&](const CountedLoop &each) {
        return (!each.parent && each.location.line != loop.location.line) || saysLevel(each);
      });
  const bool isOutermost = !gangLoopAround(draft.nest, loop.parent);
  // The gangs of a `parallel` construct would not wait for each other between the two loops.
  if (region.rules.isGangRedundant && !draft.facts.gangsRace && !isAlone &&
      !(draft.verdictOf(loop).parallel && isOutermost && willBeSplit(draft.facts)))
    return false;
  return none_of(draft.facts.memory.objects, [&](const Object &object) {
    return object.kind == Object::Kind::Private && !isSharedTemporary(object) &&
           (object.scope == &loop || object.perThread ||
            (!object.scope && region.rules.isGangRedundant) || loop.defines(object.root));
  });
}

bool distribute(Draft &draft, const CountedLoop &loop) {
  const Verdict &verdict = draft.verdictOf(loop);
  if (verdict.parallel ? loop.children.empty()
                       : verdict.reason.empty() || draft.facts.isTrusted(loop))
    return false;
  for (const CountedLoop *outer = loop.parent; outer && !verdict.parallel; outer = outer->parent)
    if (draft.verdictOf(*outer).parallel && loop.children.empty())
      return false;
  return canDistribute(draft, loop) &&
         (!saysLevel(loop) || (draft.facts.gangsRace && !verdict.parallel)) &&
         !isShort(draft.facts, loop) && Distributor(draft, loop).run();
}

/// Whether `inner` is a tight nest of parallel loops around a sum, some of whose operands are the
/// same in each column, and others in each row. The rows may be the loop around it.
static bool isProduct(Draft &draft, const CountedLoop &inner) {
  const CountedLoop *sum = &inner;
  while (sum->children.size() == 1 && sum->carried().empty() && draft.verdictOf(*sum).parallel &&
         !isShort(draft.facts, *sum))
    sum = sum->children.front();
  if (sum == &inner || !sum->children.empty() || sum->carried().empty() ||
      isShort(draft.facts, *sum))
    return false;
  const CountedLoop &columns = *sum->parent;
  bool hasRowOperand = false;
  bool hasColumnOperand = false;
  for (const Access *access : draft.facts.memory.in(*sum)) {
    if (access->writes || !access->offset)
      return false;
    const Polynomial across = access->offset->coefficient(columns.counter);
    const Polynomial down = access->offset->coefficient(columns.parent->counter);
    hasRowOperand |= across.isZero() && !down.isZero();
    // The columns of a triangle may count from the diagonal.
    hasColumnOperand |= !across.isZero() && (down.isZero() || down == across);
  }
  return hasRowOperand && hasColumnOperand;
}

bool isolateProduct(Draft &draft, const CountedLoop &loop) {
  const Nest &nest = draft.nest;
  // The CPU has no tiles, and would only go through the data once more.
  if (!nest.region.hasSimt)
    return false;
  const auto product =
      find_if(loop.children, [&](const CountedLoop *each) { return isProduct(draft, *each); });
  if (product == loop.children.end() || !draft.verdictOf(loop).parallel ||
      isShort(draft.facts, loop) || !nest.region.numGangs.empty() ||
      !nest.arrayReductions.empty() || any_of(draft.facts.memory.objects, [](const Object &object) {
        return object.kind == Object::Kind::Private;
      }))
    return false;
  // Each outermost loop then gets a kernel, so all gangs end one before any starts the next.
  const bool isSplit = none_of(nest.loops, [&](const CountedLoop &each) {
    return each.chunk || (asksForGangs(nest, each) && (each.parent || !each.unconditional));
  });
  return (isSplit || !nest.region.rules.isGangRedundant) && Distributor(draft, loop).run(*product);
}

} // namespace gangway
