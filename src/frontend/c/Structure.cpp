#include "frontend/c/Structure.h"

#include "frontend/c/Marker.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace gangway::c {
namespace {

/// Visits the statements of one function. `visit` says whether to look inside its argument.
void walk(const Stmt *statement, llvm::function_ref<bool(const Stmt *)> visit) {
  if (statement && !isa<LambdaExpr>(statement) && visit(statement))
    for (const Stmt *child : statement->children())
      walk(child, visit);
}

bool isLoop(const Stmt *statement) {
  return isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(statement);
}

bool takesBreak(const Stmt *statement) { return isLoop(statement) || isa<SwitchStmt>(statement); }

/// The first statement in `region` that is `wanted`, and is not inside one that `hides` it.
const Stmt *find(const Stmt *region, llvm::function_ref<bool(const Stmt *)> wanted,
                 llvm::function_ref<bool(const Stmt *)> hides = {}) {
  const Stmt *found = nullptr;
  walk(region, [&](const Stmt *statement) {
    if (!found && wanted(statement))
      found = statement;
    return !found && !(hides && hides(statement));
  });
  return found;
}

bool contains(const Stmt *region, const Stmt *sought) {
  return find(region, [&](const Stmt *statement) { return statement == sought; }) != nullptr;
}

void addStepped(Expr *step, SmallVector<Expr *> &counters) {
  step = step->IgnoreParenCasts();
  Expr *target = nullptr;
  if (auto *binary = dyn_cast<BinaryOperator>(step); binary && binary->isCommaOp()) {
    addStepped(binary->getLHS(), counters);
    addStepped(binary->getRHS(), counters);
  } else if (binary && binary->isAssignmentOp()) {
    target = binary->getLHS();
  } else if (auto *unary = dyn_cast<UnaryOperator>(step)) {
    target = unary->getSubExpr();
  } else if (auto *call = dyn_cast<CXXOperatorCallExpr>(step->IgnoreImplicit())) {
    target = call->getArg(0);
  }
  if (target && variableNamedBy(target->IgnoreParenImpCasts()))
    counters.push_back(target->IgnoreParenImpCasts());
}

} // namespace

Stmt *unwrap(Stmt *statement) {
  if (auto *attributed = dyn_cast<AttributedStmt>(statement))
    return unwrap(attributed->getSubStmt());
  auto *block = dyn_cast<CompoundStmt>(statement);
  if (!block)
    return statement;
  // A `cache` directive leaves an empty block behind.
  const SmallVector<Stmt *> parts(llvm::make_filter_range(block->body(), [](const Stmt *part) {
    return !isa<CompoundStmt>(part) || !cast<CompoundStmt>(part)->body_empty();
  }));
  return parts.size() == 1 ? unwrap(parts.front()) : statement;
}

Stmt *bodyOfFor(Stmt *statement) {
  if (auto *range = dyn_cast<CXXForRangeStmt>(statement))
    return range->getBody();
  auto *loop = dyn_cast<ForStmt>(statement);
  return loop ? loop->getBody() : nullptr;
}

Stmt *innerLoopOf(Stmt *loop) {
  Stmt *body = unwrap(bodyOfFor(loop));
  auto *block = dyn_cast<CompoundStmt>(body);
  if (!block)
    return bodyOfFor(body) ? body : nullptr;
  SmallVector<Stmt *> loops;
  for (Stmt *statement : block->body())
    if (bodyOfFor(unwrap(statement)))
      loops.push_back(unwrap(statement));
  return loops.size() == 1 ? loops.front() : nullptr;
}

SmallVector<Expr *> outerCountersOf(Stmt *loop) {
  SmallVector<Expr *> counters;
  auto *plain = dyn_cast<ForStmt>(loop);
  if (!plain || !plain->getInc())
    return counters;
  addStepped(plain->getInc(), counters);
  if (const auto *own = dyn_cast_or_null<DeclStmt>(plain->getInit()))
    llvm::erase_if(counters, [&](const Expr *counter) {
      return llvm::is_contained(own->decls(), variableNamedBy(counter));
    });
  return counters;
}

const Stmt *findExit(const Stmt *region) {
  const auto leaves = [&](const Stmt *statement) {
    if (const auto *jump = dyn_cast<GotoStmt>(statement))
      return !contains(region, jump->getLabel()->getStmt());
    return isa<ReturnStmt, CoreturnStmt, IndirectGotoStmt>(statement);
  };
  if (const Stmt *exit = find(region, leaves))
    return exit;
  if (const Stmt *exit = find(region, llvm::IsaPred<ContinueStmt>, isLoop))
    return exit;
  return find(region, llvm::IsaPred<BreakStmt>, takesBreak);
}

const Stmt *findBreak(Stmt *loop) {
  return find(bodyOfFor(loop), llvm::IsaPred<BreakStmt>, takesBreak);
}

const Stmt *findEntry(const Stmt *region, const Stmt *function) {
  if (const Stmt *label = find(region, llvm::IsaPred<SwitchCase>, llvm::IsaPred<SwitchStmt>))
    return label;
  return find(region, [&](const Stmt *statement) {
    const auto *label = dyn_cast<LabelStmt>(statement);
    const auto jumpsHere = [&](const Stmt *other) {
      const auto *jump = dyn_cast<GotoStmt>(other);
      return jump && jump->getLabel() == label->getDecl() && !contains(region, jump);
    };
    return label && find(function, jumpsHere);
  });
}

const char *keywordOf(const Stmt *exit) {
  if (isa<BreakStmt>(exit))
    return "break";
  if (isa<ContinueStmt>(exit))
    return "continue";
  return isa<GotoStmt, IndirectGotoStmt>(exit) ? "goto" : "return";
}

} // namespace gangway::c
