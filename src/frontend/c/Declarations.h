// The directives that describe whole functions and globals: `routine`, and `declare` outside
// functions. They are gathered as the source is read, and become annotations on the finished IR.
#pragma once

#include "frontend/c/Marker.h"
#include "markers/Annotations.h"

#include <clang/CodeGen/ModuleBuilder.h>

namespace gangway::c {

class Declarations {
public:
  explicit Declarations(const Translation &translation) : translation(translation) {}

  void addDeclare(const Instance &instance);
  /// Takes what only Clang can evaluate from a `routine` directive.
  void addRoutine(const Instance &instance);
  /// Notes a loop outside any compute construct, to be checked against its function's level.
  void addOrphanLoop(const clang::FunctionDecl *function, const ClauseSyntax &level);

  struct Call {
    const clang::CallExpr *call;
    const clang::FunctionDecl *caller; ///< Null in a compute construct.
    const ClauseSyntax *loop;          ///< The finest level of the loops around it, or null.
    unsigned gangDimension;
  };
  /// Notes a call, to be checked against its callee's level.
  void addCall(const Call &call) { calls.push_back(call); }

  /// Finds the function of each `routine` directive. Call it before `generator` finishes.
  void resolve(clang::CodeGenerator &generator);
  /// Call it after `generator` finishes.
  void annotate(clang::CodeGenerator &generator) const;

private:
  struct Marked {
    Routine routine;
    const Pragma *pragma;
  };
  struct Global {
    Residence residence;
    std::string name;
  };

  Routine describeRoutine(const Pragma &pragma) const;
  std::string boundSymbol(const ClauseSyntax &bind, const clang::FunctionDecl *function,
                          const clang::FunctionDecl *target, clang::CodeGenerator &generator) const;
  void mark(const clang::FunctionDecl *function, const Routine &routine, const Pragma &pragma);
  const Marked *markOf(const clang::FunctionDecl *function) const;
  void checkOrphanLoops() const;
  void checkCall(const Call &call) const;

  const Translation &translation;
  llvm::DenseMap<const Pragma *, unsigned> gangDimensions;
  llvm::DenseMap<const clang::Decl *, Marked> routines;
  llvm::DenseMap<const clang::Decl *, Global> globals;
  std::vector<std::pair<const clang::FunctionDecl *, const ClauseSyntax *>> orphanLoops;
  std::vector<Call> calls;
};

/// The `dim:` of a directive's `gang` clause, which is 1 by default. Reports a bad one.
unsigned gangDimensionOf(const Instance &instance, const Translation &translation);

/// The level that a `gang`, `worker` or `vector` clause stands for; Seq for any other clause.
Level levelOf(Keyword keyword);

} // namespace gangway::c
