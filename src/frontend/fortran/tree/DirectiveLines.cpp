#include "frontend/fortran/tree/DirectiveLines.h"

#include "frontend/fortran/tree/DirectiveText.h"
#include "support/Pasted.h"
#include "support/Spelling.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace gangway::fortran {
namespace {

using llvm::StringRef;

constexpr std::size_t continuationColumn = 5;
constexpr std::size_t sentinelLength = 5;

/// The offset of the first `!` that is in no string, or npos.
std::size_t findComment(StringRef line) {
  std::size_t at = line.find_first_of("!'\"");
  while (at != StringRef::npos && line[at] != '!')
    if (at = line.find(line[at], at + 1); at != StringRef::npos)
      at = line.find_first_of("!'\"", at + 1);
  return at;
}

bool startsWithSentinel(StringRef text) {
  return text.starts_with_insensitive("$acc") || text.starts_with_insensitive("$cuf");
}

class Checker {
public:
  Checker(StringRef path, unsigned fixedColumns, Diagnostics &diagnostics)
      : place{path.str()}, fixedColumns(fixedColumns), diagnostics(diagnostics) {}

  void checkNext(StringRef line) {
    ++place.line;
    const std::string plain = withoutPasted(line);
    const StringRef meant = plain;
    const bool marksFirstColumn = fixedColumns && meant.find_first_of("cC*") == 0;
    const std::size_t mark = marksFirstColumn ? 0 : findComment(meant);
    if (mark == StringRef::npos)
      return;
    const StringRef comment = meant.substr(mark + 1);
    if (!startsWithSentinel(comment))
      checkComment(comment);
    else if (!meant.take_front(mark).trim().empty())
      diagnostics.warning(place,
                          "a directive cannot follow a statement; give it a line of its own");
    else
      checkDirective(line, meant, mark);
  }

private:
  /// A directive behind a second `!` was turned off on purpose, and words after a blank are prose.
  void checkComment(StringRef comment) {
    const StringRef text = comment.ltrim();
    if (text.empty() || text.take_until(llvm::isAlpha).contains('!') || text.starts_with("@") ||
        (text.size() < comment.size() && !text.starts_with("$")))
      return;
    // Rows of the letter c start many comments in fixed form.
    if (!text.take_front(sentinelLength).contains('$') &&
        !text.ltrim("#%&").starts_with_insensitive("acc") && !text.starts_with_insensitive("cuf"))
      return;
    static const std::vector<StringRef> directives = firstWords();
    if (resemblesDirective(text.lower(), "acc", directives))
      warnOfSentinel("acc");
    else if (resemblesDirective(text.lower(), "cuf", StringRef("kernel")))
      warnOfSentinel("cuf");
  }

  void warnOfSentinel(StringRef sentinel) {
    diagnostics.warning(place, "this line is no directive, since it does not start with '!$" +
                                   sentinel + "' and a blank; write that, or '!!' for a comment");
  }

  void checkDirective(StringRef line, StringRef meant, std::size_t mark) {
    // The sentinel's own mark starts no comment.
    std::string code = line.str();
    code[code.find(meant[mark])] = ' ';
    const std::optional<Pasted> pasted = findPastedInCode(code, {"!"});
    if (pasted && !pasted->isHarmless())
      diagnostics.error(place, "this directive " + pasted->complaint());
    else if (pasted)
      diagnostics.warning(place, "this directive " + pasted->complaint());

    const StringRef rest = meant.substr(mark + sentinelLength);
    if (!fixedColumns && !rest.empty() && !StringRef(" \t\r&").contains(rest.front()))
      checkComment(meant.substr(mark + 1));
    else if (fixedColumns && mark > 0 && (mark != continuationColumn || meant.front() == '\t'))
      diagnostics.warning(place, "this line is only a comment, since in fixed form a directive "
                                 "starts in column 1; move it there");
    else if (fixedColumns && mark == 0)
      checkWidth(StringRef(code).take_front(findComment(code)));
  }

  /// An `&` past the last column lets a file be read in both forms, and old cards were numbered
  /// there.
  void checkWidth(StringRef code) {
    static const llvm::Regex harmless("^(&|[A-Z0-9]*[0-9]{3})?$");
    if (const StringRef lost = code.substr(fixedColumns).trim(); !harmless.match(lost))
      diagnostics.warning(place, "'" + lost + "' is left out of this directive, since it is past " +
                                     "column " + llvm::Twine(fixedColumns) +
                                     "; continue it on a line that starts with '!$acc&'");
  }

  Location place;
  unsigned fixedColumns;
  Diagnostics &diagnostics;
};

} // namespace

void checkDirectiveLines(StringRef path, StringRef text, unsigned fixedColumns,
                         Diagnostics &diagnostics) {
  path.consume_front("./");
  Checker checker(path, fixedColumns, diagnostics);
  for (const StringRef line : llvm::split(text, '\n'))
    checker.checkNext(line);
}

} // namespace gangway::fortran
