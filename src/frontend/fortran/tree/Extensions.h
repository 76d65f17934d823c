// What programs written for the vendor's compilers use, and Flang rejects. Such code is accepted
// by rewriting its files (SourceFiles.cpp), the text of its directives (CookedText.cpp), its
// parse tree (Extensions.cpp, LaxTypes.cpp) or its symbols (Symbols.cpp), or by dropping Flang's
// message (Messages.cpp).
#pragma once

#include "frontend/fortran/tree/DirectiveText.h"
#include "support/Diagnostics.h"

#include <flang/Parser/parse-tree.h>
#include <flang/Parser/parsing.h>

namespace Fortran::semantics {
class SemanticsContext;
} // namespace Fortran::semantics

namespace gangway::fortran {

/// The sources and included files that Flang has opened so far.
std::vector<const Fortran::parser::SourceFile *> &openedFiles();

/// Before parsing: spells each directive as Flang knows it, and reports unknown names.
void respellDirectives(Fortran::parser::Parsing &parsing);

/// The modifiers that respellDirectives took out of `clause`.
Modifiers modifiersOf(Fortran::parser::CharBlock clause);

/// Before semantic analysis.
void acceptExtensions(Fortran::parser::Program &program, bool cuda);

/// Once names are resolved, and before expressions are analysed.
void convertLaxOperands(Fortran::parser::Program &program,
                        Fortran::semantics::SemanticsContext &context);

/// The source being compiled, for the hooks in Flang's libraries, which cannot be passed it.
struct Source {
  Fortran::parser::Parsing &parsing;
  Diagnostics &diagnostics;

  void warning(Fortran::parser::CharBlock place, const llvm::Twine &text) const;
  void error(Fortran::parser::CharBlock place, const llvm::Twine &text) const;
};
inline const Source *currentSource = nullptr;

/// Drops the messages that hold `part`, if they point to the very start of `place`.
void dropMessagesAt(Fortran::parser::CharBlock place, const char *part);

/// A base for walkers of the parse tree, which visits every node.
struct Visitor {
  template <typename Node>
  bool Pre(Node & /*node*/) {
    return true;
  }
  template <typename Node>
  void Post(Node & /*node*/) {}
};

} // namespace gangway::fortran
