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
    auto *narrow = dyn_cast<ZExtInst>(atom.value);
    if (!narrow || !loop.defines(narrow) || !narrow->getSrcTy()->isIntegerTy(32))
      continue;
    const Polynomial wide = facts.polynomials.unwrapped(narrow->getOperand(0));
    const auto isLinear = [&](Value *each) {
      return facts.host.has(each) ||
             (Nest::isCounter(each) && facts.host.has(wide.coefficient(each)));
    };
    Tests tests;
    if (!wide.allAtoms(isLinear) || !isNeverNegative(facts, wide, narrow->getParent(), tests) ||
        !isNeverNegative(facts, Polynomial(UINT32_MAX) - wide, narrow->getParent(), tests))
      continue;
    IRBuilder<> builder(draft[narrow]);
    draft[narrow]->replaceAllUsesWith(draft.emit(builder, wide));
    draft.relyOn(tests);
    changed = true;
  }
  return changed;
}

} // namespace gangway
