#include "frontend/c/Lifetimes.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace gangway::c {
namespace {

struct Lifetimes {
  SmallVector<Stmt *> begins;
  SmallVector<Expr *> ends; ///< In the order of running.
};

/// Clang's code generator takes a constructor as a method too, for Microsoft's `x.T::T()`.
Expr *callOn(Expr *object, CXXMethodDecl *method, const Translation &translation) {
  const Builder &build = translation.build;
  translation.sema->MarkFunctionReferenced(build.location, method);
  SmallVector<Expr *> arguments;
  for (ParmVarDecl *parameter : method->parameters())
    if (const ExprResult value =
            translation.sema->BuildCXXDefaultArgExpr(build.location, method, parameter);
        value.isUsable())
      arguments.push_back(value.get());
  Expr *member = MemberExpr::CreateImplicit(build.context, object, false, method,
                                            build.context.BoundMemberTy, VK_PRValue, OK_Ordinary);
  return build.fullExpression(CXXMemberCallExpr::Create(
      build.context, member, arguments, build.context.VoidTy, VK_PRValue, build.location, {}));
}

Lifetimes lifetimesOf(const Instance &instance, const Translation &translation) {
  Lifetimes lifetimes;
  for (const ClauseSyntax &clause : instance.pragma->clauses) {
    for (const Item &item : clause.items) {
      Expr *object = instance[item.base];
      const QualType type = object->getType();
      CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
      if (clause.keyword != Keyword::Private || !record || !record->hasDefinition() ||
          !record->hasNonTrivialDefaultConstructor())
        continue;
      CXXConstructorDecl *constructor = translation.sema->LookupDefaultConstructor(record);
      if (!constructor || constructor->isDeleted() || type.isConstQualified())
        continue;
      if (type->isArrayType()) {
        translation.report.warning(item.location, "the private copies of the elements of '" +
                                                      item.text +
                                                      "' are not constructed; declare the array "
                                                      "in the loop's body instead");
        continue;
      }
      lifetimes.begins.push_back(callOn(object, constructor, translation));
      if (record->hasNonTrivialDestructor())
        lifetimes.ends.insert(
            lifetimes.ends.begin(),
            callOn(object, translation.sema->LookupDestructor(record), translation));
    }
  }
  return lifetimes;
}

template <typename Loop>
void addTo(Loop &loop, Lifetimes lifetimes, const Builder &build) {
  lifetimes.begins.push_back(loop.getBody());
  loop.setBody(build.block(lifetimes.begins));
  // `continue` comes here too.
  for (Expr *end : llvm::reverse(lifetimes.ends))
    loop.setInc(loop.getInc() ? build.sequence(end, loop.getInc()) : end);
}

} // namespace

Stmt *withPrivateLifetimes(Stmt *body, const Instance &instance, const Translation &translation) {
  Lifetimes lifetimes = lifetimesOf(instance, translation);
  if (lifetimes.begins.empty())
    return body;
  lifetimes.begins.push_back(body);
  llvm::append_range(lifetimes.begins, lifetimes.ends);
  return translation.build.block(lifetimes.begins);
}

void addPrivateLifetimes(Stmt *loop, const Instance &instance, const Translation &translation) {
  const Lifetimes lifetimes = lifetimesOf(instance, translation);
  if (lifetimes.begins.empty())
    return;
  if (auto *range = dyn_cast<CXXForRangeStmt>(loop))
    addTo(*range, lifetimes, translation.build);
  else
    addTo(*cast<ForStmt>(loop), lifetimes, translation.build);
}

} // namespace gangway::c
