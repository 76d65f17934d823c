// Finds the construct that lacks its END, or the END that lacks its construct. Flang's parser backs
// out of all that is open, and so complains of other lines.
#include "frontend/fortran/mistakes/Errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <map>

namespace gangway::fortran {
namespace {

using llvm::StringRef;

/// `statement` with no blanks or strings, and nothing in its brackets. So both forms look alike.
std::string outlineOf(StringRef statement) {
  std::string outline;
  int depth = 0;
  for (; !statement.empty(); statement = statement.substr(1)) {
    const char letter = statement.front();
    if (letter == '\'' || letter == '"') {
      statement = statement.substr(statement.find(letter, 1));
      continue;
    }
    depth -= letter == ')' || letter == ']';
    if (depth == 0 && letter != ' ')
      outline += letter;
    depth += letter == '(' || letter == '[';
  }
  return outline;
}

/// The groups, or nothing if `pattern` is not the whole of `text`. N stands for a name.
std::optional<llvm::SmallVector<StringRef>> match(StringRef pattern, StringRef text) {
  static std::map<StringRef, llvm::Regex> compiled;
  auto [found, isNew] = compiled.try_emplace(pattern);
  if (isNew)
    found->second =
        llvm::Regex("^" + llvm::join(llvm::split(pattern, 'N'), "[a-z][a-z0-9_$]*") + "$");
  llvm::SmallVector<StringRef> groups;
  return found->second.match(text, &groups) ? std::optional(groups) : std::nullopt;
}

constexpr std::array<std::pair<StringRef, StringRef>, 9> constructs{{
    {"if", R"(if\(\)then)"},
    {"select", R"(select(case|type|rank)\(\))"},
    {"associate", R"(associate\(\))"},
    {"block", "block"},
    {"where", R"(where\(\))"},
    {"forall", R"(forall\(\))"},
    {"critical", R"(critical(\(\))?)"},
    {"interface", R"((abstract)?interface(N(\(\))?)?)"},
    {"type", R"(type((,.*)?::)?N(\(\))?)"},
}};

bool isUnit(StringRef kind) {
  return llvm::is_contained(
      {"program", "module", "submodule", "blockdata", "subroutine", "function", "procedure"}, kind);
}

struct Open {
  std::string kind; ///< The word after its END. That of a directive starts with `!`.
  const CookedLine *statement;
  std::string label{};
  bool contains = false;
};

struct Mismatch {
  const CookedLine *culprit, *noticed;
  std::string text, note;
};

class Nesting {
public:
  std::optional<Mismatch> found;

  void read(const CookedLine &statement) {
    current = &statement;
    const std::string outline = outlineOf(statement.text);
    for (const StringRef part : llvm::split(outline, ';'))
      if (!found)
        part.starts_with("!") ? readDirective(part) : readStatement(part);
  }

  void finish() {
    if (!found && !open.empty())
      blameInnermost("the file ends here");
  }

private:
  /// OpenMP's offload directives have been respelt as these. The host's may leave out their ends.
  void readDirective(StringRef text) {
    const auto groups = match(R"(!\$acc(end)?(data|kernels|parallel|serial|host_data)(.*))", text);
    if (!groups)
      return;
    const std::string kind = "!" + (*groups)[2].str();
    const bool isEnd = !(*groups)[1].empty(), hasLoop = (*groups)[3].starts_with("loop");
    // A combined construct needs no end, and may leave `loop` out of it.
    const bool endsCombined = std::exchange(combined, hasLoop && !isEnd ? kind : "") == kind &&
                              isEnd && (open.empty() || open.back().kind != kind);
    if (!hasLoop && !endsCombined)
      isEnd ? close(kind) : open.push_back({kind, current});
  }

  void readStatement(StringRef text) {
    const StringRef label = text.take_while(llvm::isDigit).ltrim('0');
    text = text.drop_while(llvm::isDigit);
    if (const auto named = match("N:([a-z].*)", text))
      text = (*named)[1];
    const auto endsHere = [&] {
      return !label.empty() && !open.empty() && open.back().label == label;
    };
    if (endsHere()) {
      while (endsHere())
        open.pop_back();
    } else if (const auto loop =
                   match(R"(do([0-9]*),?(while\(\)|concurrent\(\).*|N=.*,.*)?)", text)) {
      open.push_back({"do", current, (*loop)[1].ltrim('0').str()});
    } else if (const auto end =
                   match("end(do|if|select|associate|blockdata|block|where|forall|critical|"
                         "interface|type|program|module|submodule|subroutine|function|"
                         R"(procedure)(N(\(\))?)?)",
                         text)) {
      close((*end)[1]);
    } else if (text == "end") {
      const auto unit =
          llvm::find_if(llvm::reverse(open), [](const Open &each) { return isUnit(each.kind); });
      close(unit == open.rend() ? "program" : std::string(unit->kind));
    } else if (match(R"(else(if\(\)then)?)", text)) {
      reach("if", "this ELSE belongs to no IF ... THEN");
    } else if (text == "contains") {
      if (!open.empty() && (isUnit(open.back().kind) || open.back().kind == "type"))
        open.back().contains = true;
      else if (!open.empty())
        blameInnermost("it is still open here");
      else
        open.push_back({"program", current, "", true});
    } else if (!readUnit(text) && text != "typeis()") {
      for (const auto &[kind, pattern] : constructs)
        if (match(pattern, text))
          open.push_back({kind.str(), current});
    }
  }

  bool readUnit(StringRef text) {
    const bool inInterface = !open.empty() && open.back().kind == "interface";
    const bool mayStart = open.empty() || open.back().contains || inInterface;
    auto groups = match(R"((recursive|pure|impure|elemental|module|non_recursive|attributes\(\)|)"
                        R"(launch_bounds\(\)|(real|integer|logical|complex|character|type|class|)"
                        R"(doubleprecision|doublecomplex)(\(\)|\*[0-9]+|\*\(\))?)*)"
                        R"((subroutine|function)N(\(\))?(result\(\)|bind\(\))*)",
                        text);
    // Without its blanks, `real function_values(3)` would pass for one.
    if (groups && (mayStart || llvm::is_contained(namesIn(current->text), (*groups)[4])) &&
        !(open.empty() && text.starts_with("module"))) {
      if (!mayStart && llvm::is_contained({"module", "submodule", "program"}, open.back().kind))
        found = {current, current, "a procedure must follow CONTAINS; add that before this line",
                 ""};
      else if (!mayStart)
        blameInnermost("another procedure starts here");
      open.push_back({(*groups)[4].str(), current});
      return true;
    }
    if (open.empty())
      groups = match(R"((program|module|submodule|blockdata)(\(\))?(N)?)", text);
    else
      groups = open.back().contains ? match("module(procedure)N", text) : std::nullopt;
    if (groups)
      open.push_back({(*groups)[1].str(), current});
    return groups.has_value();
  }

  /// Whether the innermost construct is a `kind`. If not, that is the mismatch.
  bool reach(StringRef kind, const std::string &ifNone) {
    if (!open.empty() && open.back().kind == kind)
      return true;
    for (const Open &each : llvm::reverse(open)) {
      if (each.kind == kind || (kind == "program" && !isUnit(open.front().kind))) {
        blameInnermost("it is still open here");
        return false;
      }
      if (isUnit(each.kind) && !isUnit(kind))
        break;
    }
    // A main program needs no first statement.
    if (kind != "program" || !open.empty())
      found = {current, current, ifNone, ""};
    return false;
  }

  void close(StringRef kind) {
    if (!reach(kind, "this " + endOf(kind) +
                         " has nothing to end; remove it, or add the start that it belongs to"))
      return;
    // An inner construct takes the END of the one around it, which then seems to have none.
    if (open.back().statement->start.column() > current->start.column())
      outdented.push_back(open.back());
    open.pop_back();
    if (isUnit(kind))
      outdented.clear();
  }

  static std::string endOf(StringRef kind) {
    return kind.starts_with("!") ? "END directive" : "END " + kind.upper();
  }

  void blameInnermost(const std::string &note) {
    const Open *culprit = &open.back();
    const auto likelier = llvm::find_if(outdented, [&](const Open &each) {
      return each.kind == culprit->kind && each.statement > culprit->statement;
    });
    if (likelier != outdented.end())
      culprit = &*likelier;
    const std::string what =
        culprit->kind.front() == '!' ? "directive" : StringRef(culprit->kind).upper();
    const std::string end = culprit->label.empty() ? endOf(culprit->kind)
                                                   : "statement with the label " + culprit->label;
    found = {culprit->statement, current, "this " + what + " has no " + end + "; add one",
             likelier == outdented.end() ? note : "one " + what + " is still open here"};
  }

  const CookedLine *current = nullptr;
  std::vector<Open> open, outdented;
  std::string combined; ///< The kind of the latest directive, if it starts a combined construct.
};

} // namespace

bool blameNesting(Errors &errors) {
  Nesting nesting;
  for (const CookedLine &statement : errors.statements)
    nesting.read(statement);
  nesting.finish();
  if (!nesting.found || !nesting.found->culprit->start.file)
    return false;
  const Mismatch &mismatch = *nesting.found;
  const auto noticed = static_cast<std::size_t>(mismatch.noticed - errors.statements.data());
  // The parser cannot get past a true mismatch, but it lets any END directive close any other.
  if (errors.all.front().statement > noticed && !mismatch.noticed->text.starts_with("!") &&
      errors.all.front().statement < errors.statements.size())
    return false;
  // A statement that cannot be read may be the very one that is missed.
  if (llvm::any_of(errors.all, [&](const Error &error) {
        return error.statement < noticed && !isAboutNesting(error) &&
               !errors.statementOf(error).starts_with("end") &&
               !errors.statementOf(error).starts_with("else");
      }))
    return false;
  Error &error = errors.all.front();
  error.spot = mismatch.culprit->start;
  error.reword(mismatch.text);
  if (!mismatch.note.empty() && mismatch.noticed->start.file)
    error.addNote(mismatch.noticed->start, mismatch.note);
  errors.keepOnly(error);
  return true;
}

} // namespace gangway::fortran
