#include "frontend/fortran/tree/DirectiveLines.h"

#include "support/Pasted.h"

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

void checkDirectiveLines(StringRef path, StringRef text, bool isFixedForm,
                         Diagnostics &diagnostics) {
  path.consume_front("./");
  Location place{path.str()};
  for (const StringRef line : llvm::split(text, '\n'))
    if (++place.line; line.contains('$'))
      checkLine(line, place, isFixedForm, diagnostics);
}

} // namespace gangway::fortran
