// Takes the OpenACC and `!$cuf kernel` constructs out of a checked parse tree.
//
// Each becomes a standalone directive, its body as ordinary statements, and another standalone
// directive for its end. Flang then lowers every loop and branch as it does in serial code, and
// calls us for each directive (flang/Lowering.cpp).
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
  bool unasked = false;  ///< A compute construct that stands for a bare DO CONCURRENT.
  /// For the End that a branch passes on its way out of a data region: the start of that region.
  const FlatDirective *leaves = nullptr;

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

/// With `offloadsConcurrent`, each outermost DO CONCURRENT becomes a `kernels loop`.
FlatDirectives flattenConstructs(parser::Program &program, bool offloadsConcurrent);

/// The construct that an ExecutionPartConstruct is, or null if it is of another kind.
template <typename Construct, typename Part>
auto *constructIn(Part &part) {
  auto *executable = std::get_if<parser::ExecutableConstruct>(&part.u);
  auto *held =
      executable ? std::get_if<Fortran::common::Indirection<Construct>>(&executable->u) : nullptr;
  return held ? &held->value() : nullptr;
}

/// Whether a clause of a combined construct is one of its loop.
bool belongsToLoop(const parser::AccClause &clause);

/// The first DO loop directly in the body of `loop`, or null.
const parser::DoConstruct *nestedLoop(const parser::DoConstruct &loop);
/// Whether the iterations of a DO CONCURRENT may all use one array or structure for scratch, as
/// Fortran allows for a variable of no stated locality.
bool reusesStorage(const parser::DoConstruct &loop);
/// The variable of a counted DO loop; else null.
const parser::Name *indexOf(const parser::DoConstruct &loop);

} // namespace gangway::fortran
