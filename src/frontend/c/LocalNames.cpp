#include "frontend/c/LocalNames.h"

#include <clang/AST/Decl.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <list>

using namespace clang;

namespace gangway::c {
namespace {

/// Those of one function, in the order in which Clang makes their memory.
struct Locals : DynamicRecursiveASTVisitor {
  bool TraverseLambdaExpr(LambdaExpr * /*lambda*/) override { return true; }
  bool VisitVarDecl(VarDecl *variable) override {
    if (variable->getIdentifier() && variable->hasLocalStorage() && !isa<ParmVarDecl>(variable))
      waiting.push_back(variable);
    return true;
  }

  /// Names `memory` after the first variable that it can belong to.
  void claim(llvm::AllocaInst &memory) {
    const auto found = llvm::find_if(waiting, [&](const VarDecl *variable) {
      StringRef rest = memory.getName();
      return rest.consume_front(variable->getType()->isVariableArrayType() ? "vla"
                                                                           : variable->getName()) &&
             llvm::all_of(rest, llvm::isDigit);
    });
    if (found == waiting.end())
      return;
    memory.setName((*found)->getName() + ".local");
    waiting.erase(found);
  }

  std::list<const VarDecl *> waiting;
};

} // namespace

void nameLocals(CodeGenerator &generator) {
  for (llvm::Function &function : *generator.GetModule()) {
    const Decl *declaration =
        function.isDeclaration() ? nullptr : generator.GetDeclForMangledName(function.getName());
    if (!declaration)
      continue;
    Locals locals;
    locals.TraverseStmt(declaration->getBody());
    for (llvm::Instruction &instruction : instructions(function))
      if (auto *memory = dyn_cast<llvm::AllocaInst>(&instruction))
        locals.claim(*memory);
  }
}

} // namespace gangway::c
