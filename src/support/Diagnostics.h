// Messages to the user, in the form that compilers and editors agree on.
#pragma once

#include <llvm/ADT/Twine.h>

#include <string>

namespace llvm {
class Instruction;
class raw_ostream;
} // namespace llvm

namespace gangway {

struct Location {
  std::string file; ///< As the user named it; empty for a message about no file.
  unsigned line = 0;
};

/// The source line of `instruction`, or of its function when it has none.
Location locationOf(const llvm::Instruction &instruction);

class Diagnostics {
public:
  /// `program` stands in for the place in messages that have none.
  Diagnostics(llvm::raw_ostream &out, std::string program)
      : out(out), program(std::move(program)) {}

  /// The user's mistake. The text gives the cause, then the remedy.
  void error(const Location &where, const llvm::Twine &text);
  /// Valid code that Gangway cannot compile: prints "`what` is not supported yet".
  void unsupported(const Location &where, const llvm::Twine &what);
  void warning(const Location &where, const llvm::Twine &text);
  /// Adds to the last error or warning, and is hidden if that was.
  void note(const Location &where, const llvm::Twine &text);

  void hideWarnings() { warningsShown = false; }
  [[nodiscard]] unsigned errorCount() const { return errors; }

private:
  void print(const Location &where, const char *severity, const llvm::Twine &text);

  llvm::raw_ostream &out;
  std::string program;
  unsigned errors = 0;
  bool warningsShown = true;
  bool showsNotes = true;
};

/// A bug in Gangway. Says so, and ends the process.
[[noreturn]] void internalError(const llvm::Twine &text);

} // namespace gangway
