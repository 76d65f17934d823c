// Keeps the meaning of the names that BLOCK, ASSOCIATE, SELECT TYPE, FORALL and DO CONCURRENT
// declare inside an OpenACC construct. Flang 22 looks each name up again where the directive
// stands, and so finds an outer variable of that name instead.
#include "frontend/fortran/tree/Extensions.h"

#include <flang/Parser/parse-tree-visitor.h>
#include <flang/Semantics/semantics.h>

namespace gangway::fortran {
namespace {

using namespace Fortran::semantics;
namespace parser = Fortran::parser;

struct InnerNames : Visitor {
  using Visitor::Post;
  void Post(const parser::Name &name) {
    const Scope::Kind kind = name.symbol ? name.symbol->owner().kind() : Scope::Kind::Global;
    if (kind == Scope::Kind::BlockConstruct || kind == Scope::Kind::Forall ||
        kind == Scope::Kind::OtherConstruct || kind == Scope::Kind::ImpliedDos)
      found.emplace_back(&name, name.symbol);
  }
  std::vector<std::pair<const parser::Name *, Symbol *>> found;
};

} // namespace

// The linker sends Flang's call of ResolveAccParts here; see CMakeLists.txt.
void flangResolveDirectives(SemanticsContext &, const parser::ProgramUnit &,
                            Scope *) asm("__real_" GANGWAY_RESOLVE_DIRECTIVES);
void resolveDirectives(SemanticsContext &, const parser::ProgramUnit &,
                       Scope *) asm("__wrap_" GANGWAY_RESOLVE_DIRECTIVES);

void resolveDirectives(SemanticsContext &context, const parser::ProgramUnit &unit, Scope *top) {
  InnerNames names;
  parser::Walk(unit, names);
  flangResolveDirectives(context, unit, top);
  for (const auto &[name, symbol] : names.found)
    name->symbol = symbol;
}

} // namespace gangway::fortran
