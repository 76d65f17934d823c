// The errors of one stage of Flang, with their places in the source, and the steps that reduce
// them.
#pragma once

#include <flang/Frontend/CompilerInstance.h>
#include <flang/Parser/parsing.h>

namespace gangway::fortran {

/// A place in a file as the user wrote it.
struct Spot {
  Fortran::parser::ProvenanceRange range;
  const Fortran::parser::SourceFile *file = nullptr; ///< Null if it is in none.
  std::size_t offset = 0;

  [[nodiscard]] llvm::StringRef fileText() const;
  [[nodiscard]] std::size_t column() const; ///< From 0.
  [[nodiscard]] llvm::StringRef line() const;
  [[nodiscard]] unsigned lineNumber() const;
  [[nodiscard]] bool sharesLineWith(const Spot &other) const;
};

/// One line of what the parser reads: whole, in lower case, and with no comment.
struct CookedLine {
  llvm::StringRef text;
  Spot start;
};

struct Error {
  Fortran::parser::Message *message;
  std::string text;
  Spot spot;
  std::size_t statement = 0; ///< An index into Errors::statements, or their number.
  bool isDropped = false;

  /// `*` in `pattern` stands for any characters.
  [[nodiscard]] bool is(llvm::StringRef pattern) const;
  /// The first word that it has in quotes.
  [[nodiscard]] std::string quoted() const;
  /// Replaces the text, and removes the notes.
  void reword(const llvm::Twine &words);
  void addNote(const Spot &place, const llvm::Twine &words) const;
};

struct Errors {
  Fortran::frontend::CompilerInstance &compiler;
  std::vector<CookedLine> statements{}; ///< Empty until the file has been scanned.
  std::vector<Error> all{};             ///< In the order of the source.
  bool dropsWarnings = false;

  /// Drops all else, warnings too.
  void keepOnly(Error &error);
  [[nodiscard]] llvm::StringRef statementOf(const Error &error) const;
};

/// Each says whether it has explained all of them.
bool blameSourceForm(Errors &errors);
bool blameNesting(Errors &errors);
bool blameModules(Errors &errors);

void reduceScanErrors(Errors &errors);
void reduceParseErrors(Errors &errors);
void reduceUnknownNames(Errors &errors);

/// Whether the parser has lost track of the constructs, so that what follows means nothing.
bool isAboutNesting(const Error &error);
/// The names in `text`, leaving out strings.
std::vector<llvm::StringRef> namesIn(llvm::StringRef text);
/// "'a', 'b' and 'c'", cut short if they are many.
std::string listed(llvm::ArrayRef<std::string> names);

} // namespace gangway::fortran
