#include "markers/InlineBudget.h"

#include "markers/Directive.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace gangway {
namespace {

/// A weight is in unoptimised instructions. Analysis takes time in the square of the number of
/// loops, so each counts as many: 64 small loops are within the limit, and take a fifth of a
/// second.
constexpr std::uint64_t loopWeight = 200;
constexpr std::uint64_t heaviestTree = 20000;
constexpr std::uint64_t heaviestTreeOfDirectives = 100000;
/// A heavier tree is still allowed if it has no more copies than this of its average routine.
constexpr std::uint64_t mostCopies = 8;

SmallVector<const Function *> calleesOf(const Function &routine) {
  SmallVector<const Function *> callees;
  for (const Instruction &instruction : instructions(routine))
    if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
      callees.push_back(call->getCalledFunction());
  return callees;
}

} // namespace

bool InlineBudget::allows(const Function &routine) { return expand(routine).isAllowed; }

InlineBudget::Expansion InlineBudget::expand(const Function &routine) {
  if (routine.isDeclaration())
    return {.parallel = routine.getName().starts_with(markerPrefix) ? 1U : 0U};
  // A recursive call finds an entry that allows nothing.
  if (const auto [known, isNew] = expansions.try_emplace(&routine); !isNew)
    return known->second;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> loops;
  FindFunctionBackedges(routine, loops);
  Expansion expansion;
  expansion.own = expansion.whole = routine.getInstructionCount() + loopWeight * loops.size();
  for (const Function *callee : calleesOf(routine))
    if (const Expansion inner = expand(*callee); inner.isAllowed || callee->isDeclaration()) {
      expansion.whole += inner.whole;
      expansion.parallel += inner.parallel;
    }
  if (expansion.parallel)
    expansion.parallel += expansion.own;
  expansions[&routine] = expansion;
  expansion.isAllowed = (expansion.parallel ? expansion.parallel <= heaviestTreeOfDirectives
                                            : expansion.whole <= heaviestTree) ||
                        expansion.whole <= mostCopies * sourceWeightOf(routine);
  return expansions[&routine] = expansion;
}

std::uint64_t InlineBudget::sourceWeightOf(const Function &routine) const {
  SetVector<const Function *> reached;
  reached.insert(&routine);
  std::uint64_t weight = 0;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    weight += expansions.lookup(reached[next]).own;
    reached.insert_range(calleesOf(*reached[next]));
  }
  return weight;
}

} // namespace gangway
