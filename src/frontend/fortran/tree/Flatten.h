// Takes the OpenACC and `!$cuf kernel` constructs out of a checked parse tree.
//
// Each becomes a standalone directive, its body as ordinary statements, and another standalone
// directive for its end. Flang then lowers every loop and branch as it does in serial code, and
// calls us for each directive (Hooks.cpp).
#pragma once

#include "markers/Directive.h"

#include <flang/Parser/parse-tree.h>

#include <map>

namespace gangway::fortran {

namespace parser = Fortran::parser;

/// What one standalone directive of the flattened tree stands for.
struct FlatDirective {
  Directive::Kind kind = Directive::Kind::End;
  parser::CharBlock source;
  const parser::AccClauseList *clauses = nullptr; ///< Shared by the halves of a combined construct.
  bool combined = false;
  bool reads = false;    ///< An `atomic read`.
  bool declares = false; ///< A `declare`, which stands for a Data region.

  const parser::DoConstruct *loop = nullptr; ///< That of a Loop.
  /// The variables of the DO loops inside that have no directive of their own, or `seq`.
  std::vector<const parser::Name *> innerIndices;
  const parser::CUFKernelDoConstruct::Directive *cufKernel = nullptr;
};

struct FlatDirectives {
  std::map<const parser::OpenACCConstruct *, FlatDirective> byConstruct;
  /// The emptied constructs, into which the directives point.
  parser::Block remains;
};

FlatDirectives flattenConstructs(parser::Program &program);

/// The first DO loop directly in the body of `loop`, or null.
const parser::DoConstruct *nestedLoop(const parser::DoConstruct &loop);
/// The variable of a counted DO loop; else null.
const parser::Name *indexOf(const parser::DoConstruct &loop);

} // namespace gangway::fortran
