#include "analysis/Print.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace gangway {
namespace {

std::string nameOf(const Nest &nest, const Value &atom) {
  if (Nest::isCounter(&atom))
    return "i" + std::to_string(nest.loopAt(cast<Instruction>(atom).getParent())->location.line);
  const Input *input = nest.region.inputOf(&atom);
  if (!input || !input->capture)
    return "?";
  const std::string &name = input->capture->variable.name;
  return input->offset ? name + "@" + std::to_string(input->offset) : name;
}

std::string textOf(const Nest &nest, const Polynomial &polynomial) {
  std::vector<std::string> terms;
  for (const auto &[atoms, factor] : polynomial.terms()) {
    std::vector<std::string> factors;
    for (const Polynomial::Atom &atom : atoms)
      factors.push_back(nameOf(nest, *atom.value));
    sort(factors);
    if (factor != 1 || factors.empty())
      factors.insert(factors.begin(), std::to_string(factor));
    terms.push_back(join(factors, "*"));
  }
  sort(terms);
  return terms.empty() ? "0" : join(terms, " + ");
}

const char *nameOf(Carried::Kind kind) {
  switch (kind) {
  case Carried::Kind::Reduced: return "reduced";
  case Carried::Kind::Assigned: return "assigned";
  case Carried::Kind::Temporary: return "temporary";
  case Carried::Kind::Dependent: return "dependent";
  }
  llvm_unreachable("every kind has a case");
}

void printScope(raw_ostream &out, const Facts &facts,
                const std::map<const CountedLoop *, Verdict> &verdicts, const CountedLoop *scope,
                unsigned indent) {
  for (const Access &access : facts.memory.accesses)
    if (access.loop == scope)
      out.indent(indent) << (access.atomic ? "atomic " : "")
                         << (access.writes ? (access.reads ? "update " : "write ") : "read ")
                         << access.object->name << " at "
                         << (access.offset ? textOf(facts.nest, *access.offset) : "?") << '\n';
  for (const CountedLoop &loop : facts.nest.loops) {
    if (loop.parent != scope)
      continue;
    const Verdict &verdict = verdicts.at(&loop);
    out.indent(indent) << "loop at line " << loop.location.line << ": "
                       << (verdict.parallel ? "parallel" : "in order")
                       << (verdict.tests.empty() ? "" : ", if the host's test passes")
                       << (verdict.reason.empty() ? "" : ": ") << verdict.reason << '\n';
    for (const Carried &carried : verdict.carried) {
      out.indent(indent + 2) << "carries " << variableName(*carried.phi) << ": "
                             << nameOf(carried.kind);
      if (carried.fold)
        out << " by " << spellingOf(*carried.fold, facts.nest.region.construct.language);
      out << '\n';
    }
    printScope(out, facts, verdicts, &loop, indent + 2);
  }
}

} // namespace

void printAnalysis(raw_ostream &out, const Facts &facts,
                   const std::map<const CountedLoop *, Verdict> &verdicts) {
  out << "region at line " << facts.nest.region.construct.location.line << '\n';
  printScope(out, facts, verdicts, nullptr, 2);
}

} // namespace gangway
