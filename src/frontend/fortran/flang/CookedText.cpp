#include "frontend/fortran/flang/CookedText.h"

#include "frontend/fortran/flang/Messages.h"

namespace gangway::fortran {
namespace {

using namespace Fortran::parser;

/// The modifiers that were taken out, by the places of their clauses' opening parentheses.
std::map<const char *, Modifiers> takenModifiers;

} // namespace

void respellDirectives(Parsing &parsing) {
  auto &cooked = const_cast<CookedSource &>(parsing.cooked());
  const llvm::StringRef old(cooked.AsCharBlock().begin(), cooked.AsCharBlock().size());
  if (!old.contains("!$acc"))
    return;
  const Respelt respelt = respell(old);
  for (const auto &[place, message] : respelt.errors)
    currentSource->error({place, 1}, message);
  if (respelt.text == old)
    return;
  // Flang's index of its texts still holds the addresses of the old one.
  static const CookedSource original(std::move(cooked));
  cooked.~CookedSource(); // NOLINT(bugprone-use-after-move): it is made anew.
  new (&cooked) CookedSource(parsing.allCooked().allSources());
  for (const auto [letter, origin] : llvm::zip_equal(respelt.text, respelt.origins))
    cooked.Put(letter, original.GetProvenanceRange({origin, 1}).value().start());
  cooked.Marshal(parsing.allCooked());
  for (const auto &[offset, taken] : respelt.modifiers)
    takenModifiers[cooked.AsCharBlock().begin() + offset] = taken;
}

Modifiers modifiersOf(CharBlock clause) {
  const auto found = takenModifiers.lower_bound(clause.begin());
  return found != takenModifiers.end() && found->first < clause.end() ? found->second : Modifiers{};
}

} // namespace gangway::fortran
