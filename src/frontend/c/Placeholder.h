// How a directive travels through Clang's parser and its templates.
//
// Each `#pragma acc` is replaced by plain code that holds its number and the user's expressions, so
// that Clang checks, captures and instantiates them:
//
//     if (__gangway_directive(7), (void)(a), (void)(+(n)), 0) {} else BODY
//
// A directive with no body has `{}` there, except for a hint such as `cache` that stands where a
// body is awaited: it carries that body. `declare` and `routine` may stand outside functions, so
// theirs is a declaration: `_Static_assert(1 || (__gangway_directive(7), (void)(a), 0), "");`.
#pragma once

#include "frontend/c/Parser.h"

#include <clang/AST/Expr.h>
#include <clang/Lex/Pragma.h>

namespace gangway::c {

inline constexpr llvm::StringLiteral placeholderName = "__gangway_directive";

/// One directive in one function, or in one instantiation of a template.
struct Instance {
  const Pragma *pragma = nullptr;
  std::vector<clang::Expr *> expressions;

  [[nodiscard]] clang::Expr *operator[](Argument argument) const {
    return argument ? expressions[*argument] : nullptr;
  }
};

std::optional<Instance> instanceOf(clang::Stmt *statement, const Pragmas &pragmas);
std::optional<Instance> instanceOf(clang::Decl *declaration, const Pragmas &pragmas);

/// The rest of the directive with its macros expanded, and the token that ends it.
std::vector<clang::Token> readDirective(clang::Preprocessor &preprocessor);
/// Makes `tokens` the next to be read, as they are.
void enterTokens(clang::Preprocessor &preprocessor, llvm::ArrayRef<clang::Token> tokens);

/// Code to be read in a directive's stead. Its own tokens count as a macro's, which spares the
/// user warnings about its layout.
class Injection {
public:
  Injection(clang::Preprocessor &preprocessor, clang::SourceLocation place)
      : preprocessor(preprocessor), place(place) {}

  void add(llvm::ArrayRef<clang::Token> users) { llvm::append_range(tokens, users); }
  void add(const std::string &code);
  void enter() { enterTokens(preprocessor, tokens); }

private:
  clang::Preprocessor &preprocessor;
  clang::SourceLocation place;
  std::vector<clang::Token> tokens;
};

/// Turns off the warnings that would be about a placeholder, not about what the user wrote.
void silenceWarnings(clang::DiagnosticsEngine &engine, clang::SourceLocation from,
                     clang::SourceLocation to);

/// Parses each directive into `pragmas`, and leaves its placeholder.
class PlaceholderWriter : public clang::PragmaHandler {
public:
  PlaceholderWriter(Pragmas &pragmas, const Settings &settings)
      : PragmaHandler("acc"), pragmas(pragmas), settings(settings) {}

  /// Takes over from the handler of Clang's parser, which must exist, before any token is read.
  void install(clang::Preprocessor &preprocessor);
  /// It must see each token. The parser may be behind or ahead, and so cannot say where a
  /// directive stands.
  void watch(const clang::Token &token);
  void HandlePragma(clang::Preprocessor &preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token &first) override;

  /// Keeps a directive, and makes its placeholder the next code to be read.
  void write(clang::Preprocessor &preprocessor, ParsedPragma parsed);

  /// What must stand before the first placeholder.
  static std::string prologue(bool cxx);

private:
  Pragmas &pragmas;
  const Settings &settings;
  int openBraces = 0;
  bool isAmongOld = false;
  bool awaitsBody = false;      ///< The latest token ended the head of a statement or a construct.
  bool followsLoopHint = false; ///< It was `#pragma unroll`, or the like.
};

/// For `-E`: expands the macros in each directive, since their definitions will be gone.
class DirectiveExpander : public clang::PragmaHandler {
public:
  DirectiveExpander() : PragmaHandler("acc") {}
  void HandlePragma(clang::Preprocessor &preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token &first) override;
};

} // namespace gangway::c
