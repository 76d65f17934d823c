#include "analysis/ConditionalRaces.h"

#include "analysis/Coverage.h"
#include "analysis/DependenceTest.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {
namespace {

using Accesses = std::vector<const Access *>;

/// Of one array. Each pair costs a search.
constexpr size_t mostAccesses = 64;

/// Whether `loop` computes `value` from one that `holds` for. Addresses are not followed.
bool comesFrom(Value *value, const CountedLoop &loop, function_ref<bool(const Value *)> holds) {
  SetVector<Value *> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next)
    if (loop.defines(sources[next]) && !isa<LoadInst>(sources[next]))
      sources.insert_range(cast<Instruction>(sources[next])->operand_values());
  return any_of(sources, holds);
}

class Finder {
public:
  Finder(Facts &facts, const CountedLoop &loop) : facts(facts), loop(loop) {}

  void find(std::vector<Race> &races) {
    MapVector<const Object *, Accesses> byObject;
    for (const Access *access : facts.memory.in(loop))
      if (access->object->written && access->object->kind != Object::Kind::Private &&
          access->isPlain() && staysPut(*access))
        byObject[access->object].push_back(access);
    for (const auto &[object, accesses] : byObject)
      if (const std::optional<Race> race = raceAmong(accesses))
        races.push_back(*race);
  }

private:
  bool isInvariant(const Value *value) const {
    return facts.memory.isInvariant(value, loop, Assume::Disjoint);
  }

  bool staysPut(const Access &access) const {
    return access.offset && isInvariant(access.object->root) &&
           access.offset->allAtoms([&](Value *atom) {
             return (Nest::isCounter(atom) && atom != loop.counter) || isInvariant(atom);
           });
  }

  /// As `i == k` does, however it is spelt, and `id[i] == wanted`.
  bool mayPickOneIteration(Value *condition) const {
    Value *left = nullptr;
    Value *right = nullptr;
    if (match(condition, m_LogicalOp(m_Value(left), m_Value(right))))
      return mayPickOneIteration(left) || mayPickOneIteration(right);
    if (isInvariant(condition))
      return false;
    const auto isCounter = [&](const Value *each) { return each == loop.counter; };
    const auto isData = [&](const Value *each) {
      return isa<LoadInst>(each) && !isInvariant(each);
    };
    const auto *compare = dyn_cast<CmpInst>(condition);
    return !comesFrom(condition, loop, isData) ||
           (compare && compare->isEquality() && none_of(compare->operands(), IsaPred<Constant>)) ||
           (isa<ICmpInst>(condition) && comesFrom(condition, loop, isCounter));
  }

  /// The conditions in the loop without which `access` does not happen.
  std::vector<Value *> conditionsOf(const Access &access) const {
    std::vector<Value *> conditions;
    for (const BasicBlock *block = access.at->getParent(); block != loop.cycle->getHeader();
         block = facts.nest.dominatorOf(block))
      if (const BasicBlock *above = block->getUniquePredecessor();
          above && !above->getSingleSuccessor() && !facts.nest.loopAt(above))
        conditions.push_back(above->getTerminator()->getOperand(0));
    return conditions;
  }

  /// Whether `write` stores what it made from `read`, or what it has found to exceed it.
  bool updates(const Access &write, const Access &read, ArrayRef<Value *> conditions) const {
    Value *stored = write.at->getOperand(0);
    return write.offset == read.offset &&
           (comesFrom(stored, loop, [&](const Value *each) { return each == read.at; }) ||
            any_of(conditions, [&](Value *each) {
              const auto *compare = dyn_cast<CmpInst>(each);
              return compare && !compare->isEquality() &&
                     is_contained(compare->operand_values(), stored) &&
                     is_contained(compare->operand_values(), read.at);
            }));
  }

  std::optional<Race> raceAmong(const Accesses &accesses) {
    if (accesses.size() > mostAccesses)
      return std::nullopt;
    Accesses writes;
    copy_if(accesses, std::back_inserter(writes), [](const Access *each) { return each->writes; });
    const auto variesByIteration = [&](const Value *each) {
      return each == loop.counter || (isa<LoadInst>(each) && !isInvariant(each));
    };
    std::vector<std::pair<const Access *, std::vector<Value *>>> conditional;
    for (const Access *write : writes)
      if (std::vector<Value *> conditions = conditionsOf(*write);
          !conditions.empty() &&
          none_of(conditions, [&](Value *each) { return mayPickOneIteration(each); }) &&
          comesFrom(write->at->getOperand(0), loop, variesByIteration))
        conditional.emplace_back(write, std::move(conditions));
    if (conditional.empty())
      return std::nullopt;
    Tests unused;
    DependenceTest test(facts, {loop, Iterations::Order::Different}, Assume::Disjoint, unused);
    for (const Access *read : accesses) {
      if (read->writes)
        continue;
      const bool isScratch = isCovered(facts, *read, writes, &loop, 0);
      for (const auto &[write, conditions] : conditional)
        if ((isScratch || updates(*write, *read, conditions)) && !test.areApart(*write, *read))
          return Race{&loop, write, read};
    }
    return std::nullopt;
  }

  Facts &facts;
  const CountedLoop &loop;
};

} // namespace

std::vector<Race> findConditionalRaces(Facts &facts) {
  std::vector<Race> races;
  for (const CountedLoop &loop : facts.nest.loops)
    if (facts.nest.isDeclaredIndependent(loop))
      Finder(facts, loop).find(races);
  return races;
}

} // namespace gangway
