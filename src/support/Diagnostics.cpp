#include "support/Diagnostics.h"

#include "support/FileNames.h"
#include "support/Files.h"
#include "support/Words.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>
#include <sysexits.h>

using namespace llvm;

namespace gangway {

namespace {

std::string fullPathOf(const DIScope &scope) {
  SmallString<256> path(scope.getFilename());
  if (!path.starts_with("/") && !scope.getDirectory().empty())
    path = (scope.getDirectory() + "/" + path).str();
  sys::path::remove_dots(path);
  return path.str().str();
}

/// The front ends divide a path into a folder and a name as they please.
std::string pathOf(const DILocalScope &scope) {
  const DICompileUnit *unit = scope.getSubprogram()->getUnit();
  std::string path = fullPathOf(scope);
  if (!unit)
    return path;
  return path == fullPathOf(*unit) ? unit->getFilename().str()
                                   : nameOfIncluded(path, unit->getDirectory());
}

} // namespace

Location locationOf(const Instruction &instruction) {
  if (const DILocation *place = instruction.getDebugLoc(); place && place->getLine())
    return {pathOf(*place->getScope()), place->getLine()};
  if (const DISubprogram *routine = instruction.getFunction()->getSubprogram())
    return {pathOf(*routine), routine->getLine()};
  return {};
}

void Diagnostics::print(const Location &where, const char *severity, const Twine &text) {
  out << (where.file.empty() ? program : where.file);
  if (where.line)
    out << ':' << where.line;
  out << ": " << severity << ": " << reworded(text.str()) << '\n';
}

void Diagnostics::error(const Location &where, const Twine &text) {
  ++errors;
  showsNotes = true;
  print(where, "error", text);
}

void Diagnostics::unsupported(const Location &where, const Twine &what) {
  error(where, what + " is not supported yet");
}

void Diagnostics::warning(const Location &where, const Twine &text) {
  showsNotes = warningsShown;
  if (warningsShown)
    print(where, "warning", text);
}

void Diagnostics::note(const Location &where, const Twine &text) {
  if (showsNotes)
    print(where, "note", text);
}

void internalError(const Twine &text) {
  errs() << "internal error: " << text << '\n' << getBugReportMsg();
  sys::RunInterruptHandlers(); // Removes unfinished output files.
  removeTemporaries();
  std::_Exit(EX_SOFTWARE);
}

} // namespace gangway
