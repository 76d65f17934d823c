// Looks at directives as they stand in the user's files, for what Flang would take for a comment or
// report as a bare byte.
#include "frontend/fortran/tree/Extensions.h"
#include "support/Pasted.h"

#include <flang/Parser/source.h>
#include <llvm/ADT/StringExtras.h>

namespace gangway::fortran {
namespace {

using llvm::StringRef;

constexpr std::size_t continuationColumn = 5;

void checkLine(StringRef line, const Location &place, bool isFixedForm, Diagnostics &diagnostics) {
  const std::string meant = withoutPasted(line);
  const StringRef text = StringRef(meant).ltrim();
  const std::size_t indent = meant.size() - text.size();
  const StringRef sentinel = text.substr(1, 4);
  if ((!sentinel.equals_insensitive("$acc") && !sentinel.equals_insensitive("$cuf")) ||
      !StringRef(isFixedForm && indent == 0 ? "!cC*" : "!").contains(text.front()))
    return;
  // The sentinel's own mark starts no comment.
  std::string code = line.str();
  code[code.find(text.front())] = ' ';
  const std::optional<Pasted> pasted = findPastedInCode(code, {"!"});
  if (pasted && !pasted->isHarmless())
    diagnostics.error(place, "this directive " + pasted->complaint());
  else if (pasted)
    diagnostics.warning(place, "this directive " + pasted->complaint());
  if (isFixedForm && indent > 0 && (indent != continuationColumn || meant.front() == '\t'))
    diagnostics.warning(place, "this line is only a comment, since in fixed form a directive "
                               "starts in column 1; move it there");
}

} // namespace

void checkDirectiveLines(bool isFixedForm, Diagnostics &diagnostics) {
  for (const Fortran::parser::SourceFile *file : openedFiles()) {
    const std::string path = file->path();
    Location place{path.substr(StringRef(path).starts_with("./") ? 2 : 0)};
    for (const StringRef line : llvm::split({file->content().data(), file->content().size()}, '\n'))
      if (++place.line; line.contains('$'))
        checkLine(line, place, isFixedForm, diagnostics);
  }
}

} // namespace gangway::fortran
