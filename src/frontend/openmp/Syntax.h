// An OpenMP directive as it was written, in any language. Operands stay text, for the front end's
// own parser, and every StringRef here points into the text that was parsed.
#pragma once

#include "markers/Directive.h"

#include <llvm/ADT/StringRef.h>

namespace gangway::openmp {

struct ClauseSyntax {
  llvm::StringRef text; ///< All of it, with any comma before it.
  llvm::StringRef name;
  llvm::StringRef operands; ///< What its parentheses hold.
};

struct Syntax {
  Language language = Language::C;
  llvm::StringRef text; ///< All of it.
  bool ends = false;    ///< It starts with `end`, which is not among `words`.
  /// Its name, such as `target`, `teams` and `loop`. Empty if that has no bearing on offload.
  std::vector<llvm::StringRef> words;
  /// A list that follows the name at once is a clause with no name.
  std::vector<ClauseSyntax> clauses{};
  llvm::StringRef rest{}; ///< What is neither a name nor a clause.

  [[nodiscard]] bool has(llvm::StringRef word) const;
  [[nodiscard]] bool startsWith(llvm::StringRef word) const {
    return !words.empty() && words.front() == word;
  }
  [[nodiscard]] std::string name() const;
  /// Whether it is `target` alone, which a `teams` directive may complete.
  [[nodiscard]] bool isBareTarget() const { return !ends && name() == "target"; }
  /// Makes one directive of this and the one that is its whole body.
  void combineWith(const Syntax &inner);
};

/// `text` follows the sentinel, and has no continuations or macros left. Fortran's is lower case.
Syntax parse(llvm::StringRef text, Language language);

/// The parts between the commas that are outside brackets.
std::vector<llvm::StringRef> splitList(llvm::StringRef list);

/// Takes what comes before the colon from `operands`, as in `always, to: a`, and returns its parts.
std::vector<llvm::StringRef> takeModifiers(llvm::StringRef &operands);

/// The words that the names of directives are made of.
llvm::ArrayRef<llvm::StringRef> wordsOfNames();

} // namespace gangway::openmp
