#include "frontend/openmp/Syntax.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

using namespace llvm;

namespace gangway::openmp {
namespace {

/// The words that names are made of. One comes before any that is a prefix of it.
constexpr auto nameWords = std::to_array<StringRef>(
    {"target",   "teams",     "distribute",     "parallel", "do",           "for",    "simd",
     "loop",     "enter",     "exit",           "data",     "update",       "atomic", "begin",
     "declare",  "mapper",    "variant",        "requires", "sections",     "masked", "master",
     "taskloop", "workshare", "workdistribute", "interop",  "metadirective"});
/// The names of one word that are never part of a longer one. Some are also clauses.
constexpr auto loneWords =
    std::to_array<StringRef>({"single", "critical", "barrier", "flush", "section", "scan",
                              "ordered", "taskwait", "taskyield", "taskgroup", "task", "allocate"});

bool isWordLetter(char letter) { return isAlnum(letter) || letter == '_'; }

/// Fortran lets the words of a name run together.
bool takeWord(StringRef &text, StringRef word, Language language) {
  StringRef rest = text.ltrim();
  if (!rest.consume_front(word) || (word == "simd" && rest.starts_with("len")) ||
      (language == Language::C && !rest.empty() && isWordLetter(rest.front())))
    return false;
  text = rest;
  return true;
}

/// The offset of the first `wanted` that is outside brackets and strings, or npos.
size_t findOutermost(StringRef text, char wanted) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' || text[at] == '\'')
      at = std::min(text.find(text[at], at + 1), text.size() - 1);
    else if (text.substr(at).starts_with("::"))
      ++at;
    else if (depth == 0 && text[at] == wanted)
      return at;
    depth += int{is_contained({'(', '[', '{'}, text[at])} - is_contained({')', ']', '}'}, text[at]);
  }
  return StringRef::npos;
}

bool takeClause(StringRef &text, ClauseSyntax &clause) {
  StringRef rest = text.ltrim(" ,\t");
  clause.name = rest.take_while(isWordLetter);
  rest = rest.drop_front(clause.name.size()).ltrim();
  if (rest.consume_front("(")) {
    const size_t end = findOutermost(rest, ')');
    if (end == StringRef::npos)
      return false;
    clause.operands = rest.take_front(end).trim();
    rest = rest.drop_front(end + 1);
  } else if (clause.name.empty()) {
    return false;
  }
  clause.text = text.drop_back(rest.size()).trim();
  text = rest;
  return true;
}

/// Whether a word after `words` would be a clause, as `update` is after `atomic`.
bool isComplete(ArrayRef<StringRef> words) {
  return !words.empty() &&
         (is_contained({"atomic", "requires", "data", "update", "variant", "mapper"},
                       words.back()) ||
          (words.back() == "target" && is_contained(words, "declare")));
}

} // namespace

ArrayRef<StringRef> wordsOfNames() { return nameWords; }

bool Syntax::has(StringRef word) const { return is_contained(words, word); }

std::string Syntax::name() const { return join(words, " "); }

void Syntax::combineWith(const Syntax &inner) {
  append_range(words, inner.words);
  append_range(clauses, inner.clauses);
  rest = rest.empty() ? inner.rest : rest;
}

Syntax parse(StringRef text, Language language) {
  Syntax syntax;
  syntax.language = language;
  syntax.text = text.trim();
  syntax.ends = takeWord(text, "end", language);
  while (!isComplete(syntax.words)) {
    const auto *word =
        find_if(nameWords, [&](StringRef each) { return takeWord(text, each, language); });
    if (word == nameWords.end())
      break;
    syntax.words.emplace_back(text.begin() - word->size(), word->size());
  }
  for (const StringRef word : loneWords)
    if (syntax.words.empty() && takeWord(text, word, language))
      syntax.words.emplace_back(text.begin() - word.size(), word.size());
  for (ClauseSyntax clause; takeClause(text, clause); clause = {})
    syntax.clauses.push_back(clause);
  syntax.rest = text.trim();
  return syntax;
}

std::vector<StringRef> splitList(StringRef list) {
  std::vector<StringRef> items;
  for (list = list.trim(); !list.empty();) {
    const size_t end = std::min(findOutermost(list, ','), list.size());
    items.push_back(list.take_front(end).trim());
    list = list.substr(end + 1);
  }
  return items;
}

std::vector<StringRef> takeModifiers(StringRef &operands) {
  std::vector<StringRef> modifiers;
  const size_t colon = findOutermost(operands, ':');
  if (colon == StringRef::npos || findOutermost(operands, '?') < colon)
    return modifiers;
  modifiers = splitList(operands.take_front(colon));
  operands = operands.drop_front(colon + 1).ltrim();
  return modifiers;
}

} // namespace gangway::openmp
