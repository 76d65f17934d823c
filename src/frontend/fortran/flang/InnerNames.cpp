// Keeps the meaning of the names that BLOCK, ASSOCIATE, SELECT TYPE, FORALL and DO CONCURRENT
// declare inside an OpenACC construct. Flang 22 looks each name up again where the directive
// stands, and so finds an outer variable of that name instead.
#include "frontend/fortran/flang/Hooks.h"
#include "frontend/fortran/tree/Visitor.h"

namespace gangway::fortran {
namespace {

using namespace Fortran::semantics;

struct InnerNames : Visitor {
  void Post(parser::Name &name) override {
    const Scope::Kind kind = name.symbol ? name.symbol->owner().kind() : Scope::Kind::Global;
    if (kind == Scope::Kind::BlockConstruct || kind == Scope::Kind::Forall ||
        kind == Scope::Kind::OtherConstruct || kind == Scope::Kind::ImpliedDos)
      found.emplace_back(&name, name.symbol);
  }
  std::vector<std::pair<const parser::Name *, Symbol *>> found;
};

} // namespace

void hooks::resolveDirectives(SemanticsContext &context, const parser::ProgramUnit &unit,
                              Scope *top) {
  noteFired(Tie::resolveDirectives);
  InnerNames names;
  walk(unit, names);
  original::resolveDirectives(context, unit, top);
  for (const auto &[name, symbol] : names.found)
    name->symbol = symbol;
}

} // namespace gangway::fortran
