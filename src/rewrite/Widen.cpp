#include "rewrite/Rewrites.h"

using namespace llvm;

namespace gangway {

bool widenSubscripts(Draft &draft, const CountedLoop &loop) {
  Facts &facts = draft.facts;
  std::set<Polynomial::Atom> atoms;
  for (const Access *access : facts.memory.in(loop))
    atoms.merge(access->offset.value_or(Polynomial()).atoms());
  bool changed = false;
  for (const Polynomial::Atom &atom : atoms) {
    // Unsigned arithmetic is widened as it is, or else has been converted to `int`.
    auto *narrow = dyn_cast<Instruction>(atom.value);
    const bool isSigned = isa_and_nonnull<TruncInst, BinaryOperator>(narrow);
    if (!narrow || !loop.defines(narrow) ||
        (isSigned ? facts.host.has(narrow) : !isa<ZExtInst>(narrow)))
      continue;
    Value *source = isSigned ? narrow : narrow->getOperand(0);
    if (!source->getType()->isIntegerTy(32))
      continue;
    const Polynomial wide = facts.polynomials.unwrapped(source);
    const Polynomial rise = wide - Polynomial(isSigned ? INT32_MIN : 0);
    const auto isLinear = [&](Value *each) {
      return facts.host.has(each) ||
             (Nest::isCounter(each) && facts.host.has(wide.coefficient(each)));
    };
    Tests tests;
    if (!wide.allAtoms(isLinear) || !isNeverNegative(facts, rise, narrow->getParent(), tests) ||
        !isNeverNegative(facts, Polynomial(UINT32_MAX) - rise, narrow->getParent(), tests))
      continue;
    IRBuilder<> builder(draft[narrow]);
    draft[narrow]->replaceAllUsesWith(
        builder.CreateTrunc(draft.emit(builder, wide), narrow->getType(), "", false, true));
    draft.relyOn(tests);
    changed = true;
  }
  return changed;
}

} // namespace gangway
