#include "frontend/c/LocalNames.h"

#include "markers/Annotations.h"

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

/// Memory from `malloc` is known by the first pointer that is given its address.
void nameAllocation(llvm::StoreInst &store) {
  auto *call = dyn_cast<llvm::CallInst>(store.getValueOperand());
  const auto *pointer = dyn_cast<llvm::AllocaInst>(store.getPointerOperand());
  if (call && pointer && call->getCalledOperand()->getName() == "malloc" &&
      pointer->getName().ends_with(".local") && sourceNameOf(*call).empty())
    markAllocation(*call, pointer->getName().split('.').first);
}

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
      else if (auto *store = dyn_cast<llvm::StoreInst>(&instruction))
        nameAllocation(*store);
  }
}

} // namespace gangway::c
