// Spells directives as Flang's parser knows them. The text is what its preprocessor gives: each
// directive is one line, in lower case.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <string>
#include <vector>

namespace gangway::fortran {

/// The modifiers of a data clause that Flang does not parse.
struct Modifiers {
  bool alwaysIn = false, alwaysOut = false, capture = false;
};

struct Respelt {
  std::string text;
  std::vector<const char *> origins; ///< For each letter of `text`, a place in the old text.
  /// Those that were taken out, by the offsets of their clauses' opening parentheses.
  std::map<size_t, Modifiers> modifiers;
  std::vector<std::pair<const char *, std::string>>
      errors; ///< Each with its place in the old text.
};

Respelt respell(llvm::StringRef text);

/// The words that a directive can start with.
std::vector<llvm::StringRef> firstWords();

} // namespace gangway::fortran
