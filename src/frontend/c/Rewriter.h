// Turns placeholders into markers, in each function that is complete and is not a template, before
// Clang generates its code. Checks the rules about where directives may stand.
#pragma once

#include "frontend/c/Declarations.h"

namespace gangway::c {

class Rewriter {
public:
  Rewriter(Translation &translation, Declarations &declarations)
      : translation(translation), declarations(declarations) {}

  /// Rewrites every function in `declaration` that it has not yet seen.
  void rewrite(clang::Decl *declaration);

  /// Puts an End marker wherever `module` leaves a data region, and reports any placeholder left.
  void finish(llvm::Module &module) const;

private:
  class Function;

  Translation &translation;
  Declarations &declarations;
  llvm::DenseSet<const clang::Decl *> seen;
  unsigned lastId = 0;
  std::vector<Directive> regionEnds;
};

/// What reports call `function`. A lambda goes by the name of the function that it is written in.
std::string plainNameOf(const clang::FunctionDecl *function);

} // namespace gangway::c
