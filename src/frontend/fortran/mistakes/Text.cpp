// Mistakes in the text of a source: its form, its characters, and statements that cannot be read.
#include "frontend/fortran/mistakes/Errors.h"
#include "support/Pasted.h"
#include "support/Spelling.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace gangway::fortran {
namespace {

using llvm::StringRef;

constexpr std::size_t labelColumns = 5;

const Fortran::parser::Options &languageOf(const Errors &errors) {
  return errors.compiler.getInvocation().getFortranOpts();
}

bool isFixedComment(StringRef line) { return line.find_first_of("cC*") == 0; }

bool isBlankOrAside(StringRef line) { return line.ltrim().find_first_not_of("!#") != 0; }

/// Whether the first columns hold only what fixed form allows. A D marks a line for debugging.
bool fitsFixedForm(StringRef line) {
  const StringRef label = line.take_front(labelColumns).split('\t').first;
  return isBlankOrAside(line) || isFixedComment(line) ||
         label.find_first_not_of(" 0123456789\r", label.starts_with_insensitive("d")) ==
             StringRef::npos;
}

/// The lines of a file, less those that continue a directive of the preprocessor.
std::vector<StringRef> linesOf(StringRef text) {
  std::vector<StringRef> lines;
  bool isContinued = false;
  for (const StringRef line : llvm::split(text, '\n'))
    if (!std::exchange(isContinued, line.rtrim().ends_with("\\")))
      lines.push_back(line);
  return lines;
}

bool isFixedContinuation(StringRef line) {
  return line.size() > labelColumns && line.take_front(labelColumns).trim(' ').empty() &&
         !StringRef(" 0\t!").contains(line[labelColumns]);
}

/// What fixed form cuts from the line of `error`, or from the next, may be its cause.
std::string adviceOnWidth(const Errors &errors, const Error &error) {
  const Fortran::parser::Options &language = languageOf(errors);
  if (!language.isFixedForm)
    return "";
  const auto columns = static_cast<std::size_t>(language.fixedFormColumns);
  StringRef rest = error.spot.fileText().substr(error.spot.offset - error.spot.column());
  do {
    const StringRef code = rest.split('\n').first.split('!').first;
    // Old cards were numbered there.
    if (code.substr(columns).find_first_of("()+-*/,'\"=") != StringRef::npos)
      return "; fixed form ignores what is past column " + std::to_string(columns) +
             ", so continue the line, or give -Mextend";
    rest = rest.split('\n').second;
  } while (isFixedContinuation(rest));
  return "";
}

std::string alsoOnLines(llvm::ArrayRef<unsigned> lines) {
  constexpr std::size_t most = 5;
  if (lines.empty())
    return "";
  const auto number = [](unsigned line) { return std::to_string(line); };
  return std::string(", and on line") + (lines.size() > 1 ? "s " : " ") +
         llvm::join(llvm::map_range(lines.take_front(most), number), ", ") +
         (lines.size() > most ? " and " + std::to_string(lines.size() - most) + " more" : "");
}

/// Flang complains of each byte, and then of what it makes of the line without them.
void reduceCharacters(Errors &errors) {
  struct Kind {
    Error *first;
    Pasted pasted;
    std::vector<unsigned> lines;
  };
  std::map<StringRef, Kind> kinds;
  std::vector<Spot> spoilt;
  const auto isSpoilt = [&](const Error &error) {
    return llvm::any_of(spoilt, [&](const Spot &each) { return each.sharesLineWith(error.spot); });
  };
  for (Error &error : errors.all) {
    if (!error.is("bad character *") || !error.spot.file)
      continue;
    const StringRef text = error.spot.line().substr(error.spot.column());
    const std::optional<Pasted> pasted = findPasted(text);
    error.isDropped = !spoilt.empty() && spoilt.back().sharesLineWith(error.spot);
    if (error.isDropped)
      continue;
    spoilt.push_back(error.spot);
    if (pasted && pasted->offset == 0) {
      Kind &kind = kinds.try_emplace(pasted->name, Kind{&error, *pasted, {}}).first->second;
      error.isDropped = kind.first != &error;
      if (error.isDropped)
        kind.lines.push_back(error.spot.lineNumber());
    } else if (!text.empty() && !llvm::isASCII(text.front())) {
      error.reword("this character is not ASCII, so it may stand only in a string or a comment");
    }
  }
  for (const auto &[name, kind] : kinds)
    kind.first->reword((kind.first->spot.line().contains("!$") ? "this directive " : "this line ") +
                       kind.pasted.complaint() + alsoOnLines(kind.lines));
  for (Error &error : errors.all)
    if (!error.is("bad character *") && isSpoilt(error))
      error.isDropped = true;
}

/// Whether the parser, having failed with all else, took the statement for an assignment.
bool isLastGuess(const Error &error) {
  const auto context = error.message->attachment();
  return context && llvm::is_contained({"statement function definition", "assignment statement",
                                        "pointer assignment statement"},
                                       context->ToString());
}

const std::vector<StringRef> &keywords() {
  static const std::vector<StringRef> words{
      "allocate", "call",       "character", "close",   "complex",   "contains",   "continue",
      "cycle",    "deallocate", "dimension", "double",  "else",      "end",        "enddo",
      "endif",    "exit",       "external",  "format",  "function",  "implicit",   "include",
      "integer",  "interface",  "logical",   "module",  "parameter", "print",      "program",
      "read",     "real",       "return",    "select",  "stop",      "subroutine", "type",
      "use",      "write",      "common",    "private", "public",    "open",       "case"};
  return words;
}

bool startsWithKeyword(StringRef line) {
  return llvm::is_contained(keywords(), line.take_while(llvm::isAlpha).lower());
}

std::string adviceOnKeyword(StringRef statement) {
  const std::vector<StringRef> names = namesIn(statement);
  return names.empty() || llvm::is_contained(keywords(), names.front())
             ? ""
             : suggestion(names.front(), keywords());
}

} // namespace

bool isAboutNesting(const Error &error) {
  return error.is("expected 'END*") || error.is("expected * end * directive") ||
         error.is("end of file") || error.is("misplaced declaration*") ||
         error.is("IMPLICIT statements must follow*") || error.is("expected * construct");
}

bool blameSourceForm(Errors &errors) {
  Error &first = errors.all.front();
  const std::vector<StringRef> lines = linesOf(first.spot.fileText());
  if (first.is("bad character *") && !isFixedComment(first.spot.line()))
    return false;
  const auto misfits = llvm::count_if(lines, std::not_fn(fitsFixedForm));
  if (languageOf(errors).isFixedForm) {
    // One or two are lines that have slipped.
    if (misfits < 2 || misfits * 10 < llvm::count_if(lines, std::not_fn(isBlankOrAside)))
      return false;
    first.reword("this file is read as fixed form, but is written in free form; give it a name "
                 "that ends in .f90, or compile it with -Mfree");
  } else {
    const bool isContinued = llvm::any_of(errors.all, [](const Error &error) {
      const StringRef rest = error.spot.fileText().substr(error.spot.offset);
      return isFixedContinuation(error.spot.line()) || isFixedContinuation(rest.split('\n').second);
    });
    const bool endsInAmpersand =
        llvm::any_of(lines, [](StringRef line) { return line.rtrim().ends_with("&"); });
    const bool isComment =
        isFixedComment(first.spot.line()) && !startsWithKeyword(first.spot.line());
    // A file that seems to start with a continuation is just indented by five.
    const auto start = llvm::find_if(
        lines, [](StringRef line) { return !isBlankOrAside(line) && !isFixedComment(line); });
    if (misfits > 0 || (start != lines.end() && isFixedContinuation(*start)) ||
        (!isComment && (!isContinued || endsInAmpersand)))
      return false;
    first.reword("this file is read as free form, but is written in fixed form; give it a name "
                 "that ends in .f, or compile it with -Mfixed");
  }
  errors.keepOnly(first);
  return true;
}

void reduceScanErrors(Errors &errors) {
  reduceCharacters(errors);
  for (auto &&[index, error] : llvm::enumerate(errors.all)) {
    Error *next = index + 1 < errors.all.size() ? &errors.all[index + 1] : nullptr;
    if (error.isDropped)
      continue;
    const std::string width = adviceOnWidth(errors, error);
    if (error.is("Unmatched '('") && next && next->is("Incomplete character literal") &&
        next->spot.sharesLineWith(error.spot)) {
      error.isDropped = true;
    } else if (error.is("Unmatched '('") && next && next->is("Unmatched ')'") && width.empty()) {
      error.reword("Unmatched '('; a line before the ')' on line " +
                   llvm::Twine(next->spot.lineNumber()) + " lacks the mark that continues it");
      next->isDropped = true;
    } else if (error.is("*Source file '*' was not found")) {
      error.reword(error.text + "; check its name, or give its folder with -I");
    } else if (error.is("Character in fixed-form label field*")) {
      error.reword("in fixed form the first five columns are for a label; start the statement in "
                   "column 7");
      for (Error &other : llvm::drop_begin(errors.all, index + 1))
        other.isDropped |= other.spot.sharesLineWith(error.spot);
    } else if (!width.empty() && !error.is("bad character *")) {
      error.reword(error.text + width);
    } else if (error.is("Incomplete character literal")) {
      error.reword("this string has no closing quote");
    }
  }
}

void reduceParseErrors(Errors &errors) {
  const Error *last = nullptr;
  bool isLost = false;
  for (Error &error : errors.all) {
    const bool isRepeat = last && last->statement == error.statement;
    error.isDropped = isLost || isRepeat || (last && isAboutNesting(error));
    isLost |= isAboutNesting(error) && !(isRepeat && error.is("expected * construct"));
    if (error.isDropped || !error.spot.file)
      continue;
    last = &error;
    const StringRef statement = errors.statementOf(error);
    const std::string keyword = adviceOnKeyword(statement);
    const std::string width = adviceOnWidth(errors, error);
    if (!statement.contains('=') || statement.contains("::")) {
      if (isLastGuess(error) || (error.is("expected * construct") && !keyword.empty())) {
        error.reword("this is no statement that can stand here" +
                     (width.empty() ? keyword : width));
        continue;
      }
    }
    if (error.is("expected *") && !isAboutNesting(error))
      error.reword(error.text + width);
  }
}

} // namespace gangway::fortran
