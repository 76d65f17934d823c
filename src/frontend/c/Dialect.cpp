#include "frontend/c/Dialect.h"

#include <clang/Sema/Lookup.h>

using namespace clang;

namespace gangway::c {
namespace {

constexpr llvm::StringLiteral madeUpSymbol = "__gangway_undeclared";

} // namespace

std::pair<tok::TokenKind, int> RestrictMender::skipWords(const Token &token) const {
  const SourceManager &sources = preprocessor.getSourceManager();
  // A macro may stand for the word alone, or hold the whole declaration.
  SourceLocation place = token.getLocation();
  if (place.isMacroID() && !preprocessor.isAtEndOfMacroExpansion(place, &place))
    place = sources.getSpellingLoc(place);
  for (int words = 0;; ++words) {
    const std::optional<Token> next =
        Lexer::findNextToken(place, sources, preprocessor.getLangOpts());
    if (!next || next->isNot(tok::raw_identifier))
      return {next ? next->getKind() : tok::eof, words};
    place = next->getLocation();
  }
}

void RestrictMender::mend(Token &token) {
  const auto become = [&](tok::TokenKind kind, StringRef spelling) {
    token.setKind(kind);
    token.setIdentifierInfo(preprocessor.getIdentifierInfo(spelling));
  };
  if (preprocessor.getLangOpts().CPlusPlus) {
    if (followsStar && token.is(tok::identifier) && token.getIdentifierInfo()->isStr("restrict") &&
        skipWords(token).second > 0)
      become(tok::kw_restrict, "__restrict");
  } else if (!followsStar && token.is(tok::kw_restrict) && skipWords(token).first == tok::star &&
             !preprocessor.getSourceManager().isInSystemHeader(token.getLocation())) {
    Reporter(preprocessor.getDiagnostics())
        .warning(token.getLocation(), "'restrict' has no effect before the '*'; put it after");
    become(tok::kw___w64, "__w64"); // A qualifier that Clang ignores.
  }
  if (!token.isOneOf(tok::kw_const, tok::kw_volatile))
    followsStar = token.isOneOf(tok::star, tok::amp, tok::l_square);
}

bool UndeclaredItems::LookupUnqualified(LookupResult &result, Scope * /*scope*/) {
  const auto startsItem = [&](const ClauseSyntax &clause) {
    return clause.keyword < Keyword::Attach &&
           llvm::any_of(
               clause.items,
               [&](const Item &item) { return item.location == result.getNameLoc(); });
  };
  if (result.getLookupKind() != Sema::LookupOrdinaryName ||
      llvm::none_of(pragmas,
                    [&](const Pragma &each) { return llvm::any_of(each.clauses, startsItem); }))
    return false;
  ASTContext &context = result.getSema().getASTContext();
  auto *variable = VarDecl::Create(context, context.getTranslationUnitDecl(), {}, {},
                                   result.getLookupName().getAsIdentifierInfo(), context.VoidPtrTy,
                                   nullptr, SC_Extern);
  variable->addAttr(AsmLabelAttr::CreateImplicit(context, madeUpSymbol));
  result.addDecl(variable);
  result.resolveKind();
  return true;
}

bool UndeclaredItems::isMadeUp(const Decl *declaration) {
  const auto *label = declaration ? declaration->getAttr<AsmLabelAttr>() : nullptr;
  return label && label->getLabel() == madeUpSymbol;
}

} // namespace gangway::c
