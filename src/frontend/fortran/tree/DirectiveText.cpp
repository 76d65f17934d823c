#include "frontend/fortran/tree/DirectiveText.h"

#include "frontend/fortran/tree/OpenMpText.h"
#include "support/Spelling.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Frontend/OpenACC/ACC.h.inc>
#include <llvm/Support/Regex.h>

#include <array>
#include <optional>

namespace gangway::fortran {
namespace {

using llvm::is_contained;
using llvm::StringRef;

constexpr StringRef sentinel = "!$acc";

struct Spelling {
  StringRef written, meant;
};

/// A name comes before any that is a prefix of it. Those that change are PGI Accelerator's.
constexpr std::array<Spelling, 34> directives{{
    {"parallel loop", ""},
    {"parallel", ""},
    {"serial loop", ""},
    {"serial", ""},
    {"kernels loop", ""},
    {"kernels", ""},
    {"region do", "kernels loop"},
    {"region", "kernels"},
    {"loop", ""},
    {"do", "loop"},
    {"data region", "data"},
    {"data", ""},
    {"host_data", ""},
    {"atomic", ""},
    {"enter data", ""},
    {"exit data", ""},
    {"updatein", "update device"},
    {"updateout", "update host"},
    {"update", ""},
    {"wait", ""},
    {"init", ""},
    {"shutdown", ""},
    {"set", ""},
    {"cache", ""},
    {"declare", ""},
    {"routine", ""},
    {"copyin", "declare copyin"},
    {"copyout", "declare copyout"},
    {"copy", "declare copy"},
    {"local", "declare create"},
    {"mirror", "declare create"},
    {"reflected", "declare present"},
    {"device resident", "declare device_resident"},
    {"deviceptr", "declare deviceptr"},
}};

/// The clauses that LLVM's table lacks. The last are those of PGI Accelerator.
constexpr std::array<StringRef, 22> otherClauses{"pcopy",
                                                 "pcopyin",
                                                 "pcopyout",
                                                 "pcreate",
                                                 "present_or_copy",
                                                 "present_or_copyin",
                                                 "present_or_copyout",
                                                 "present_or_create",
                                                 "dtype",
                                                 "update",
                                                 "local",
                                                 "mirror",
                                                 "updatein",
                                                 "updateout",
                                                 "update device",
                                                 "update host",
                                                 "parallel",
                                                 "unroll",
                                                 "kernel",
                                                 "cache",
                                                 "read",
                                                 "write"};

std::vector<StringRef> clauseNames() {
  std::vector<StringRef> names(otherClauses.begin(), otherClauses.end());
  for (size_t clause = 0; clause < llvm::acc::Clause_enumSize; ++clause)
    names.push_back(llvm::acc::getOpenACCClauseName(static_cast<llvm::acc::Clause>(clause)));
  llvm::erase(names, "unknown");
  return names;
}

bool isWordLetter(char letter) { return llvm::isAlnum(letter) || letter == '_'; }

/// Takes `words` from the start of `text`, with or without blanks between them.
StringRef takeWords(StringRef &text, StringRef words) {
  const StringRef start = text.ltrim();
  StringRef rest = start;
  for (const StringRef word : llvm::split(words, ' '))
    if (rest = rest.ltrim(); !rest.consume_front(word))
      return {};
  if (!rest.empty() && isWordLetter(rest.front()))
    return {};
  text = rest;
  return start.drop_back(rest.size());
}

/// Takes a text in parentheses from the start of `text`, with them.
StringRef takeParentheses(StringRef &text) {
  const StringRef start = text.ltrim();
  int depth = 0;
  for (size_t at = 0; start.starts_with("(") && at < start.size(); ++at) {
    if (start[at] == '"' || start[at] == '\'')
      at = std::min(start.find(start[at], at + 1), start.size() - 1);
    depth += (start[at] == '(') - (start[at] == ')');
    if (depth == 0) {
      text = start.drop_front(at + 1);
      return start.take_front(at + 1);
    }
  }
  return {};
}

bool beginsProcedure(StringRef line) {
  static const llvm::Regex statement(
      "^ *([a-z][^'\"!]*)?(subroutine ?[a-z][a-z0-9_]* ?(\\([a-z0-9_,* ]*\\))?|"
      "function ?[a-z][a-z0-9_]* ?\\([a-z0-9_, ]*\\)( ?result ?\\([a-z0-9_ ]*\\))?)"
      "( ?bind ?\\(.*\\))? *$");
  static const llvm::Regex other("^ *(end|call)|::|=>");
  return statement.match(line) && !other.match(line);
}

bool awaitsLoop(StringRef line) {
  static const llvm::Regex directive(
      "^!\\$(cuf *kernel|acc *(parallel|serial|kernels|region)? *(loop|do))");
  return line.ltrim().starts_with("!$") && directive.match(line.ltrim());
}

bool isCache(StringRef text) {
  text = text.ltrim();
  return text.consume_front(sentinel) && !takeWords(text, "cache").empty();
}

class Respeller : Respelt {
public:
  Respelt run(StringRef old) && {
    OpenMpRespeller openMp(*this);
    while (!old.empty()) {
      const StringRef line = takeLine(old);
      if (openMp.respell(line, old))
        continue;
      // A `routine` that stands just before its procedure belongs inside it.
      if (StringRef rest = line.ltrim(), after = old; rest.consume_front(sentinel) &&
                                                      !takeWords(rest, "routine").empty() &&
                                                      isForNext(rest, takeLine(after).rtrim()))
        keep(takeLine(old));
      // A `cache` must not come between a directive and its loop, and means as much before both.
      while (awaitsLoop(line) && isCache(old))
        respellLine(takeLine(old));
      if (line.ltrim().starts_with(sentinel))
        respellLine(line);
      else
        keep(line);
    }
    openMp.finish();
    return std::move(*this);
  }

private:
  static StringRef takeLine(StringRef &text) {
    const StringRef line = text.take_front(std::min(text.find('\n'), text.size() - 1) + 1);
    text = text.drop_front(line.size());
    return line;
  }

  static bool isForNext(StringRef afterRoutine, StringRef next) {
    const StringRef name = takeParentheses(afterRoutine).trim("() ");
    return beginsProcedure(next) &&
           (name.empty() ||
            llvm::Regex("(subroutine|function) ?" + llvm::Regex::escape(name) + " ?(\\(|bind|$)")
                .match(next));
  }

  void respellLine(StringRef line) {
    StringRef rest = line.ltrim().drop_front(sentinel.size());
    const bool ends = !takeWords(rest, "end").empty();
    const size_t start = text.size();
    keep(line.drop_back(rest.size()));
    for (const Spelling &directive : directives) {
      const StringRef before = rest;
      const StringRef name = takeWords(rest, directive.written);
      if (name.empty())
        continue;
      // It says nothing, and Flang knows it only after a DO construct.
      if (ends && directive.written.ends_with(" loop") && rest.trim().empty()) {
        text.resize(start);
        return origins.resize(start);
      }
      keep(before.take_front(name.begin() - before.begin()));
      directive.meant.empty() ? keep(name) : put(directive.meant, name);
      const StringRef meant = directive.meant.empty() ? directive.written : directive.meant;
      if (!ends) {
        const StringRef beforeOperands = rest;
        const StringRef operands = takeParentheses(rest);
        keep(beforeOperands.drop_back(operands.size() + rest.size()));
        // A clause that stood as a directive is the second word.
        writeOperands(meant.split(' ').second, operands);
        while (respellClause(meant, rest))
          ;
      }
      return keep(rest);
    }
    keep(rest);
    reportUnknown(rest.ltrim().take_while(isWordLetter));
  }

  /// Words that run together, as fixed form allows, are left to Flang.
  void reportUnknown(StringRef word) {
    const std::vector<StringRef> names = firstWords();
    const std::string advice = suggestion(word, names);
    const std::string apart = llvm::join(llvm::split(word, '_'), " ");
    if (llvm::any_of(directives, [&](const Spelling &each) { return each.written == apart; }) &&
        apart != word)
      return error(word,
                   "'" + word + "' is not an OpenACC directive; did you mean '" + apart + "'?");
    const bool runsOn = llvm::any_of(names, [&](StringRef name) {
      return word.starts_with(name) && word.size() > name.size() + 2;
    });
    if (!word.empty() && !runsOn && !is_contained(names, word))
      error(word, "'" + word + "' is not an OpenACC directive" + advice);
  }

  /// Returns false if `rest` starts with no clause.
  bool respellClause(StringRef directive, StringRef &rest) {
    static const std::vector<StringRef> known = clauseNames();
    const StringRef blanks = rest.take_while([](char each) { return each == ' ' || each == ','; });
    StringRef after = rest.drop_front(blanks.size());
    const StringRef word = after.take_while(isWordLetter);
    if (word.empty())
      return false;
    StringRef name = word;
    for (const StringRef pair : {"update device", "update host"})
      if (StringRef copy = after; !takeWords(copy, pair).empty()) {
        name = pair == "update device" ? "updatein" : "updateout";
        after = copy;
      }
    if (name.begin() == word.begin())
      after = after.drop_front(word.size());
    if (!is_contained(known, name)) {
      error(word, "'" + word + "' is not an OpenACC clause" + suggestion(word, known));
      return false;
    }
    const StringRef operands = takeParentheses(after);
    rest = after;
    if (directive.ends_with("loop") && onlyTunes(name, operands))
      return true;
    keep(blanks);
    writeClause(directive, name, word, operands);
    return true;
  }

  /// Whether a clause of PGI Accelerator's `do` has no equal, and changes no result.
  static bool onlyTunes(StringRef name, StringRef operands) {
    return is_contained({"unroll", "kernel", "cache"}, name) ||
           (is_contained({"seq", "host"}, name) && !operands.empty());
  }

  void writeClause(StringRef directive, StringRef name, StringRef word, StringRef operands) {
    StringRef meant = llvm::StringSwitch<StringRef>(name)
                          .Cases({"local", "mirror"}, "create")
                          .Case("updatein", "copyin")
                          .Case("updateout", "copyout")
                          .Case("parallel", "gang")
                          .Case("host", directive.ends_with("loop") ? "seq" : "host")
                          .Default(name);
    meant == word ? keep(word) : put(meant, word);
    if (name.starts_with("update") && !operands.empty())
      modifiers[text.size()] = {name == "updatein", name == "updateout"};
    if (!meant.consume_front("present_or_") && (meant.starts_with("pc")))
      meant = meant.drop_front();
    writeOperands(meant, operands);
  }

  void writeOperands(StringRef meant, StringRef operands) {
    if (operands.empty())
      return;
    keep(operands.take_front());
    operands = operands.drop_front();
    if (meant.starts_with("copy") || meant == "create")
      takeModifiers(meant, operands);
    else if (meant == "device_type" || meant == "dtype")
      respellDeviceTypes(operands);
    else if (meant == "reduction")
      respellOperator(operands);
    keep(operands);
  }

  /// Takes a list of words and the colon after it from the start of `operands`, and returns the
  /// list.
  static std::optional<StringRef> takeList(StringRef &operands) {
    const StringRef list = operands.take_while(
        [](char letter) { return isWordLetter(letter) || letter == ',' || letter == ' '; });
    if (!operands.drop_front(list.size()).starts_with(":"))
      return std::nullopt;
    operands = operands.drop_front(list.size() + 1);
    return list;
  }

  void takeModifiers(StringRef clause, StringRef &operands) {
    const std::optional<StringRef> first = takeList(operands);
    if (!first)
      return;
    const StringRef list = *first;
    if (const std::optional<StringRef> second = takeList(operands))
      error(*second, "'" + clause + "' takes one list of modifiers; separate them with commas");
    StringRef kept;
    const bool in = clause == "copy" || clause == "copyin";
    const bool out = clause == "copy" || clause == "copyout";
    Modifiers &taken = modifiers[text.size() - 1];
    for (const StringRef part : llvm::split(list, ',')) {
      const StringRef word = part.trim();
      if ((word == "always" && (in || out)) || (word == "alwaysin" && in) ||
          (word == "alwaysout" && out)) {
        taken.alwaysIn |= in && word != "alwaysout";
        taken.alwaysOut |= out && word != "alwaysin";
      } else if (word == "capture") {
        taken.capture = true;
      } else if ((word == "zero" && !in) || (word == "readonly" && clause == "copyin")) {
        kept = word;
      } else {
        error(list, "'" + word + "' is not a modifier of '" + clause + "'");
      }
    }
    if (!kept.empty()) {
      keep(kept);
      put(":", kept);
    }
    // The text must differ from the old one, to be installed.
    put(" ", list);
  }

  /// Any unknown type stands for one that no program of ours runs on.
  void respellDeviceTypes(StringRef &operands) {
    while (!operands.empty()) {
      keep(operands.take_until(isWordLetter));
      operands = operands.drop_until(isWordLetter);
      const StringRef word = operands.take_while(isWordLetter);
      operands = operands.drop_front(word.size());
      StringRef type = word;
      type.consume_front("acc_device_");
      if (is_contained({"tesla", "gpu", "not_host"}, type))
        type = "nvidia";
      put(is_contained({"", "default", "nvidia", "host", "multicore"}, type) ? type : "radeon",
          word);
    }
  }

  void respellOperator(StringRef &operands) {
    for (const auto [written, meant] : {Spelling{"-", "+"}, Spelling{"ixor", "ieor"}})
      if (const StringRef start = operands.ltrim(); start.starts_with(written)) {
        put(meant, start);
        operands = start.drop_front(written.size());
      }
  }
};

} // namespace

void Respelt::keep(StringRef part) {
  text += part;
  for (const char &letter : part)
    origins.push_back(&letter);
}

void Respelt::put(StringRef words, StringRef part) {
  text += words;
  origins.insert(origins.end(), words.size(), part.begin());
}

void Respelt::error(StringRef part, const llvm::Twine &message) {
  errors.emplace_back(part.begin(), message.str());
}

Respelt respell(StringRef text) { return Respeller().run(text); }

std::vector<StringRef> firstWords() {
  std::vector<StringRef> words{"end"};
  for (const Spelling &directive : directives)
    words.push_back(directive.written.split(' ').first);
  return words;
}

} // namespace gangway::fortran
