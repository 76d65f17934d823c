#include "frontend/c/Rewriter.h"

#include "frontend/c/AtomicForms.h"
#include "frontend/c/Clauses.h"
#include "frontend/c/Closures.h"
#include "frontend/c/Defaults.h"
#include "frontend/c/Lifetimes.h"
#include "frontend/c/Sections.h"
#include "frontend/c/Structure.h"
#include "support/FileNames.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace gangway::c {
namespace {

using Kind = Directive::Kind;

Kind kindOf(Construct construct) {
  switch (construct) {
  case Construct::Parallel: return Kind::Parallel;
  case Construct::Serial: return Kind::Serial;
  case Construct::Kernels: return Kind::Kernels;
  case Construct::Loop: return Kind::Loop;
  case Construct::HostData: return Kind::HostData;
  case Construct::Atomic: return Kind::Atomic;
  case Construct::EnterData: return Kind::EnterData;
  case Construct::ExitData: return Kind::ExitData;
  case Construct::Update: return Kind::Update;
  case Construct::Wait: return Kind::Wait;
  case Construct::Init: return Kind::Init;
  case Construct::Shutdown: return Kind::Shutdown;
  case Construct::Set: return Kind::Set;
  default: return Kind::Data;
  }
}

Directive endOf(const Directive &begin) {
  Directive end;
  end.id = begin.id;
  end.location = begin.location;
  end.function = begin.function;
  return end;
}

/// Clang has checked the operands of each `cache`, and the middle end decides for itself what to
/// stage. So each gives way to the statement that it carries, which may be a construct's loop.
void dropHints(Stmt *statement, const Pragmas &pragmas) {
  if (!statement)
    return;
  if (auto *captured = dyn_cast<CapturedStmt>(statement))
    dropHints(captured->getCapturedStmt(), pragmas);
  for (Stmt *&child : statement->children()) {
    if (isa_and_present<LambdaExpr>(child))
      continue;
    dropHints(child, pragmas);
    if (const auto instance = instanceOf(child, pragmas);
        instance && instance->pragma->construct == Construct::Cache)
      child = cast<IfStmt>(child)->getElse();
  }
}

/// A loop directive that encloses the statement in hand.
struct OuterLoop {
  const ClauseSyntax *finest; ///< Its lowest level, or null.
  unsigned gangDimension;
};

} // namespace

std::string plainNameOf(const FunctionDecl *function) {
  const auto *method = dyn_cast<CXXMethodDecl>(function);
  if (!method || !method->getParent()->isLambda())
    return function->getNameAsString();
  const auto *outer = dyn_cast<FunctionDecl>(method->getParent()->getDeclContext());
  return outer ? plainNameOf(outer) : "lambda";
}

class Rewriter::Function {
public:
  Function(Rewriter &unit, FunctionDecl *function)
      : unit(unit), translation(unit.translation), build(translation.build),
        report(translation.report), function(function), mappers(translation, function, unit.lastId),
        scopes(translation, mappers) {}

  void visit(Stmt *statement, const Stmt *parent = nullptr) {
    if (!statement)
      return;
    if (const std::optional<Instance> instance = instanceOf(statement, translation.pragmas)) {
      replace(cast<IfStmt>(statement), *instance, parent);
      return;
    }
    if (auto *lambda = dyn_cast<LambdaExpr>(statement)) {
      unit.rewrite(lambda->getCallOperator());
      for (Expr *capture : lambda->capture_inits())
        visit(capture);
      return;
    }
    if (const auto *call = dyn_cast<CallExpr>(statement); call && call->getDirectCallee())
      noteCall(*call);
    if (auto *group = dyn_cast<DeclStmt>(statement))
      visitDeclarations(group, parent);
    if (auto *captured = dyn_cast<CapturedStmt>(statement)) // The body of an OpenMP construct.
      visit(captured->getCapturedStmt(), captured);
    for (Stmt *child : statement->children())
      visit(child, statement);
  }

private:
  /// Clang chooses a variant by the constructs that it has seen, which are only the host's.
  void checkVariants(const CallExpr &call) const {
    using llvm::omp::TraitSet;
    for (const auto *variant : call.getDirectCallee()->specific_attrs<OMPDeclareVariantAttr>())
      if (scopes.isInParallel() &&
          llvm::any_of(variant->getTraitInfos()->Sets,
                       [](const OMPTraitSet &set) { return set.Kind == TraitSet::construct; }))
        report.error(call.getExprLoc(),
                     "'" + call.getDirectCallee()->getNameAsString() +
                         "' has a variant for a construct, which a target region cannot choose "
                         "yet; call the one that you mean by its name");
  }

  void noteCall(const CallExpr &call) {
    checkVariants(call);
    const OuterLoop loop = outerLoops.empty() ? OuterLoop{} : outerLoops.back();
    // Neither a region of one thread nor `kernels` is bound by the levels of its loops.
    if (!compute || compute->construct == Construct::Parallel)
      unit.declarations.addCall(
          {&call, compute ? nullptr : function, loop.finest, loop.gangDimension});
  }

  void visitDeclarations(DeclStmt *group, const Stmt *parent) {
    for (Decl *declaration : group->decls()) {
      const std::optional<Instance> instance = instanceOf(declaration, translation.pragmas);
      if (!instance || instance->pragma->construct == Construct::Routine) {
        unit.rewrite(declaration);
      } else if (checkPlace(*instance->pragma) &&
                 checkEntry(*instance->pragma, restOfBlock(parent, group))) {
        // In a function, `declare` is a data region that lasts to the end of its block.
        group->setDeclGroup(DeclGroupRef(beginRegion(markerFor(*instance, Kind::Data))));
        return;
      }
    }
  }

  /// The placeholder stays, as `if (0) {} else MARKERS`, so that its parent need not change.
  void replace(IfStmt *placeholder, const Instance &instance, const Stmt *parent) {
    const Pragma &pragma = *instance.pragma;
    Stmt *body = placeholder->getElse();
    if (checkPlace(pragma) && checkBody(pragma, body, parent))
      placeholder->setElse(translate(instance, body));
    placeholder->setCond(build.integer(0));
  }

  bool checkPlace(const Pragma &pragma) const {
    if (!compute || llvm::is_contained({Construct::Loop, Construct::Atomic}, pragma.construct))
      return true;
    report.error(pragma.location, "'" + pragma.name + "' cannot be inside a compute construct; " +
                                      (pragma.combined ? "use 'loop' here" : "move it outside"));
    report.note(compute->location, "the '" + compute->name + "' construct starts here");
    return false;
  }

  bool checkBody(const Pragma &pragma, Stmt *body, const Stmt *parent) const {
    if (!pragma.hasBody()) {
      if (llvm::isa_and_present<CapturedStmt, OMPExecutableDirective>(parent))
        return reportAsBody(pragma, "an OpenMP construct");
      // The task for a `depend` clause is in the condition of such a statement.
      if (const auto *wrapper = dyn_cast_if_present<IfStmt>(parent);
          wrapper && pragma.isOpenMp && isa<StmtExpr>(wrapper->getCond()->IgnoreParenImpCasts()))
        return true;
      if (llvm::isa_and_present<IfStmt, ForStmt, CXXForRangeStmt, WhileStmt>(parent))
        report.warning(pragma.location, "'" + pragma.name +
                                            "' is the whole body of the statement " +
                                            "before it, so the next line is not; add braces");
      return true;
    }
    if (const auto inner = instanceOf(body, translation.pragmas);
        inner && !inner->pragma->hasBody()) {
      cast<IfStmt>(body)->setCond(build.integer(0));
      return reportAsBody(*inner->pragma, "the '" + pragma.name + "' construct");
    }
    if (isa<DeclStmt>(body))
      return report.error(body->getBeginLoc(), "'" + pragma.name + "' must be followed by a " +
                                                   "statement, not by a declaration");
    if (!checkEntry(pragma, body))
      return false;
    const Stmt *exit = pragma.isCompute() ? findExit(body) : nullptr;
    return !exit || reportExit(exit, pragma);
  }

  bool reportAsBody(const Pragma &standalone, const llvm::Twine &construct) const {
    return report.error(standalone.location,
                        "'" + standalone.name + "' is no statement, so it cannot be the body of " +
                            construct + "; put it in braces with the statements that are");
  }

  bool checkEntry(const Pragma &pragma, const Stmt *body) const {
    const Stmt *entry = findEntry(body, function->getBody());
    return !entry ||
           report.error(entry->getBeginLoc(), "a jump to this label would enter the '" +
                                                  pragma.name + "' construct past its start");
  }

  const Stmt *restOfBlock(const Stmt *parent, const Stmt *first) const {
    const auto *block = dyn_cast_or_null<CompoundStmt>(parent);
    return block ? build.block({llvm::find(block->body(), first), block->body_end()}) : first;
  }

  bool reportExit(const Stmt *exit, const Pragma &pragma) const {
    report.error(exit->getBeginLoc(), llvm::Twine("'") + keywordOf(exit) + "' cannot leave a '" +
                                          pragma.name + "' construct; set a flag, and test it " +
                                          "afterwards");
    report.note(pragma.location, "the construct starts here");
    return false;
  }

  /// Also places at the directive whatever is built next.
  Marker startMarker(const Pragma &pragma, Kind kind) {
    build.location = pragma.location;
    const SourceManager &sources = build.context.getSourceManager();
    const PresumedLoc place = sources.getPresumedLoc(pragma.location);
    // Line tables leave it out too.
    const StringRef file = llvm::sys::path::remove_leading_dotslash(place.getFilename());
    const bool isIncluded = place.getIncludeLoc().isValid();
    Directive header;
    header.kind = kind;
    header.id = ++unit.lastId;
    header.location = {isIncluded ? nameOfIncluded(file) : file.str(), place.getLine()};
    header.function = plainNameOf(function);
    header.combined = pragma.combined;
    header.isOpenMp = pragma.isOpenMp;
    header.mapsScalars = pragma.defaults.mapsScalars();
    header.copiesDeeply = translation.settings.copiesDeeply && kind != Kind::Loop;
    header.keepsIndices = pragma.keepsIndices;
    header.loop.role = pragma.role;
    return {translation, std::move(header)};
  }

  Marker markerFor(const Instance &instance, Kind kind) {
    Marker marker = startMarker(*instance.pragma, kind);
    addClauses(marker, instance, translation);
    return marker;
  }

  Stmt *enclose(const Marker &marker, const Pragma &pragma, Stmt *body) {
    build.location = pragma.location;
    return build.block({marker.call(), body, build.marker(endOf(marker.directive), {})});
  }

  Stmt *translate(const Instance &instance, Stmt *body) {
    const Pragma &pragma = *instance.pragma;
    if (pragma.isCompute())
      return translateCompute(instance, body);
    switch (pragma.construct) {
    case Construct::Loop: return translateLoop(instance, body);
    case Construct::Data:
    case Construct::HostData: return translateData(instance, body);
    case Construct::Atomic: // Being atomic is right whatever an `if` clause says.
      return markAtomicAccesses(body, pragma, startMarker(pragma, Kind::Atomic).directive,
                                translation);
    case Construct::Init:
    case Construct::Shutdown:
    case Construct::Set: return translateDeviceControl(instance);
    default: return translateStandalone(instance);
    }
  }

  Stmt *translateData(const Instance &instance, Stmt *body) {
    visit(body);
    Marker marker = markerFor(instance, kindOf(instance.pragma->construct));
    Mappers::Code code = mappers.apply(marker);
    code.values.push_back(build.declaration(beginRegion(marker)));
    return surround(body, std::move(code));
  }

  Stmt *surround(Stmt *statement, Mappers::Code code) const {
    llvm::append_range(code.values, code.atStart);
    code.values.push_back(statement);
    llvm::append_range(code.values, code.atEnd);
    return code.values.size() == 1 ? statement : build.block(code.values);
  }

  VarDecl *beginRegion(const Marker &marker) {
    unit.regionEnds.push_back(endOf(marker.directive));
    return build.guard(marker.call(), marker.directive.id, function);
  }

  /// A false `if` skips the other operands too, which may then be unsafe to evaluate.
  Stmt *translateStandalone(const Instance &instance) {
    const Pragma &pragma = *instance.pragma;
    Pragma rest = pragma;
    llvm::erase_if(rest.clauses, [](const ClauseSyntax &c) { return c.keyword == Keyword::If; });
    Marker marker = markerFor({&rest, instance.expressions}, kindOf(pragma.construct));
    Stmt *call = mappers.standalone(marker);
    const ClauseSyntax *condition = pragma.find(Keyword::If);
    return condition ? build.when(instance[condition->values.front()], call) : call;
  }

  Stmt *translateDeviceControl(const Instance &instance) {
    const ClauseSyntax *types = instance.pragma->find(Keyword::DeviceType);
    SmallVector<Stmt *> calls;
    for (const std::string &word : types ? types->words : std::vector<std::string>{"*"}) {
      Marker marker = markerFor(instance, kindOf(instance.pragma->construct));
      if (const auto type = deviceTypeNamed(word)) {
        marker.directive.deviceType = *type;
        calls.push_back(marker.call());
      } else {
        report.warning(types->location, "there are no devices of type '" + word +
                                            "', so the directive does nothing for it; the types "
                                            "are 'nvidia', 'multicore' and 'host'");
      }
    }
    return build.block(calls);
  }

  Stmt *translateCompute(const Instance &instance, Stmt *body) {
    const Pragma &pragma = *instance.pragma;
    Marker marker = markerFor(instance, kindOf(pragma.construct));
    if (!outerLoops.empty() && outerLoops.back().finest)
      report.error(pragma.location, "a compute construct cannot be inside a parallel 'loop'");
    compute = &pragma;
    scopes.enter(marker, instance, body);
    if (pragma.combined)
      body = translateLoop(instance, body);
    else
      visit(body);
    compute = nullptr;
    build.location = pragma.location;
    scopes.leave(marker, instance, body);
    if (!pragma.combined)
      body = withPrivateLifetimes(body, instance, translation);
    SmallVector<Stmt *> statements;
    body = withConstructedCopies(body, marker, function, statements, translation);
    marker.listUsesOf(body);
    addCaptureClauses(marker, build);
    Mappers::Code code = mappers.apply(marker);
    statements.push_back(surround(enclose(marker, pragma, body), std::move(code)));
    return statements.size() == 1 ? statements.front() : build.block(statements);
  }

  Stmt *translateLoop(const Instance &instance, Stmt *body) {
    const Pragma &pragma = *instance.pragma;
    Marker marker = markerFor(instance, Kind::Loop);
    const LoopClauses &clauses = marker.directive.loop;
    Stmt *loop = unwrap(body);
    // Such a loop is plain serial code, and that is all that the directive asks for.
    if (pragma.find(Keyword::Seq) && !pragma.isOpenMp && marker.directive.clauses.empty() &&
        (isa<WhileStmt, DoStmt>(loop) || (bodyOfFor(loop) && findExit(loop)))) {
      visit(body);
      return body;
    }
    if (!checkLoops(pragma, loop, marker))
      return body;
    Stmt *innermost = loop;
    for (unsigned level = 1; level < clauses.depth; ++level)
      innermost = innerLoopOf(innermost);
    outerLoops.push_back({checkLevels(pragma, clauses.gangDimension), clauses.gangDimension});
    scopes.enter(marker, instance, body);
    visit(body);
    scopes.leave(marker, instance, body);
    outerLoops.pop_back();
    build.location = pragma.location;
    if (pragma.find(Keyword::Seq) || (compute && compute->construct == Construct::Serial))
      return enclose(marker, pragma, withPrivateLifetimes(body, instance, translation));
    addPrivateLifetimes(innermost, instance, translation);
    return enclose(marker, pragma, body);
  }

  /// Also adds the loops' counters to `marker`.
  bool checkLoops(const Pragma &pragma, Stmt *loop, Marker &marker) {
    if (!bodyOfFor(loop))
      return report.error(loop->getBeginLoc(),
                          "'" + pragma.name + "' must be followed by a " + "'for' loop");
    if (const Stmt *exit = findExit(loop))
      return reportExit(exit, pragma);
    const unsigned depth = marker.directive.loop.depth;
    const SourceLocation start = loop->getBeginLoc();
    for (unsigned level = 0; level < depth; ++level, loop = innerLoopOf(loop)) {
      if (!loop)
        return report.error(pragma.location, "the directive covers " + llvm::Twine(depth) +
                                                 " loops, but only " + llvm::Twine(level) +
                                                 " can be found, each the only loop in the " +
                                                 "one before and with no directive of its own");
      if (isParallel(pragma) && !checkCountable(pragma, loop))
        return false;
      for (Expr *counter : outerCountersOf(loop))
        if (!isDeclaredAfter(counter, start))
          addIndex(marker, counter, translation);
    }
    return true;
  }

  bool isDeclaredAfter(const Expr *name, SourceLocation place) const {
    return build.context.getSourceManager().isBeforeInTranslationUnit(
        place, variableNamedBy(name)->getCanonicalDecl()->getLocation());
  }

  [[nodiscard]] bool isInKernels() const {
    return compute && compute->construct == Construct::Kernels;
  }

  /// Whether the user has promised that the iterations are independent.
  [[nodiscard]] bool isParallel(const Pragma &pragma) const {
    if (pragma.find(Keyword::Seq) || pragma.find(Keyword::Auto))
      return false;
    return pragma.find(Keyword::Independent) ||
           (compute && compute->construct == Construct::Parallel);
  }

  bool checkCountable(const Pragma &pragma, Stmt *loop) const {
    if (const auto *plain = dyn_cast<ForStmt>(loop);
        plain && !(plain->getCond() && plain->getInc()))
      return report.error(loop->getBeginLoc(), "a parallel loop needs a test and a step, as in "
                                               "'for (i = 0; i < n; i++)'; add them, or 'seq'");
    if (const Stmt *exit = findBreak(loop)) {
      report.error(exit->getBeginLoc(), "'break' cannot leave a parallel loop, whose iterations "
                                        "have no order; use a reduction, or add 'seq'");
      report.note(pragma.location, "the loop is made parallel here");
      return false;
    }
    return true;
  }

  /// Each level must lie within coarser ones. Returns the finest that is now in use.
  const ClauseSyntax *checkLevels(const Pragma &pragma, unsigned gangDimension) {
    const ClauseSyntax *outer = outerLoops.empty() ? nullptr : outerLoops.back().finest;
    const ClauseSyntax *finest = nullptr;
    for (const Keyword keyword : {Keyword::Gang, Keyword::Worker, Keyword::Vector}) {
      const ClauseSyntax *clause = pragma.find(keyword);
      if (!clause)
        continue;
      if (!compute && !finest)
        unit.declarations.addOrphanLoop(function, *clause);
      // In `kernels`, the vendor reads a repeated level as a further axis of the grid.
      const bool nests =
          !outer || isInKernels() || outer->keyword < keyword ||
          (outer->keyword == Keyword::Gang && gangDimension < outerLoops.back().gangDimension);
      if (!nests && !finest) {
        report.error(clause->location, "a '" + clause->name + "' loop cannot be inside a '" +
                                           outer->name +
                                           "' loop; the order is gang, worker, vector");
        report.note(outer->location, "the outer loop is here");
      }
      finest = clause;
    }
    return finest ? finest : outer;
  }

  Rewriter &unit;
  Translation &translation;
  Builder &build;
  const Reporter &report;
  FunctionDecl *function;
  Mappers mappers;
  DataScopes scopes;
  const Pragma *compute = nullptr; ///< The construct that encloses the statement in hand.
  std::vector<OuterLoop> outerLoops;
};

void Rewriter::rewrite(Decl *declaration) {
  if (translation.pragmas.empty() || declaration->isInvalidDecl())
    return;
  if (const std::optional<Instance> instance = instanceOf(declaration, translation.pragmas)) {
    if (!seen.insert(declaration).second)
      return;
    if (instance->pragma->construct == Construct::Routine)
      declarations.addRoutine(*instance);
    else
      declarations.addDeclare(*instance);
  } else if (auto *function = dyn_cast<FunctionDecl>(declaration)) {
    if (!function->doesThisDeclarationHaveABody() || function->isDependentContext() ||
        !seen.insert(function).second)
      return;
    dropHints(function->getBody(), translation.pragmas);
    Function(*this, function).visit(function->getBody());
  } else if (auto *scope = dyn_cast<DeclContext>(declaration);
             scope && !scope->isDependentContext()) {
    for (Decl *member : scope->decls())
      rewrite(member);
  }
}

void Rewriter::finish(llvm::Module &module) const {
  if (const llvm::Function *placeholder = module.getFunction(placeholderName))
    for (const llvm::User *call : placeholder->users()) {
      const auto *number = cast<llvm::ConstantInt>(call->getOperand(0));
      translation.report.unsupported(translation.pragmas[number->getZExtValue()].location,
                                     "a directive in this position");
    }
  for (const Directive &end : regionEnds) {
    llvm::Function *leave = module.getFunction(leavePrefix.str() + std::to_string(end.id));
    if (!leave)
      continue;
    for (llvm::User *user : llvm::make_early_inc_range(leave->users())) {
      auto *call = cast<llvm::CallInst>(user);
      llvm::IRBuilder<> builder(call);
      builder.CreateCall(module.getFunction(markerPrefix), builder.CreateGlobalString(encode(end)));
      call->eraseFromParent();
    }
    leave->eraseFromParent();
  }
  // The guards have done their work, and hold only the results of the first markers.
  if (llvm::Function *marker = module.getFunction(markerPrefix))
    for (llvm::User *call : marker->users()) {
      auto *store = dyn_cast_or_null<llvm::StoreInst>(call->getUniqueUndroppableUser());
      if (!store || store->getValueOperand() != call)
        continue;
      auto *guard = cast<llvm::Instruction>(store->getPointerOperand());
      for (llvm::User *user : llvm::make_early_inc_range(guard->users()))
        cast<llvm::Instruction>(user)->eraseFromParent();
      guard->eraseFromParent();
    }
}

} // namespace gangway::c
