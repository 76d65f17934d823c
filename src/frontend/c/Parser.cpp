#include "frontend/c/Parser.h"

#include "frontend/c/Grammar.h"
#include "support/Spelling.h"

#include <llvm/ADT/StringSwitch.h>

using namespace clang;

namespace gangway::c {
namespace {

/// A run of tokens. One more always follows it in memory, so an empty run has a place too.
using Tokens = ArrayRef<Token>;
using Role = Expression::Role;

SourceLocation placeOf(Tokens tokens) { return tokens.data()->getLocation(); }

/// The identifier or keyword that `tokens` start with, if any.
StringRef wordAt(Tokens tokens) {
  if (tokens.empty() || tokens.front().isAnnotation() || !tokens.front().getIdentifierInfo())
    return "";
  return tokens.front().getIdentifierInfo()->getName();
}

int nesting(const Token &token) {
  if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
    return 1;
  return token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) ? -1 : 0;
}

/// The position of the first `kind` outside brackets and conditionals, or the size of `tokens`.
size_t findOutermost(Tokens tokens, tok::TokenKind kind) {
  int depth = 0;
  int conditionals = 0;
  for (const auto &[index, token] : llvm::enumerate(tokens)) {
    if (depth == 0 && token.is(tok::question))
      ++conditionals;
    else if (depth == 0 && conditionals && token.is(tok::colon))
      --conditionals;
    else if (depth == 0 && token.is(kind))
      return index;
    depth += nesting(token);
  }
  return tokens.size();
}

SmallVector<Tokens> splitAtCommas(Tokens tokens) {
  SmallVector<Tokens> parts;
  while (true) {
    parts.push_back(tokens.take_front(findOutermost(tokens, tok::comma)));
    if (parts.back().size() == tokens.size())
      return parts;
    tokens = tokens.drop_front(parts.back().size() + 1);
  }
}

/// Takes a bracketed group from the front of `tokens`, and returns what is inside it.
Tokens takeGroup(Tokens &tokens) {
  size_t length = 0;
  int depth = 0;
  do
    depth += nesting(tokens[length++]);
  while (depth > 0);
  const Tokens inside = tokens.slice(1, length - 2);
  tokens = tokens.drop_front(length);
  return inside;
}

/// Takes `label:` from the front of `tokens`, if it is there.
bool takeLabel(Tokens &tokens, StringRef label) {
  if (tokens.size() < 2 || wordAt(tokens) != label || tokens[1].isNot(tok::colon))
    return false;
  tokens = tokens.drop_front(2);
  return true;
}

bool isStar(Tokens tokens) { return tokens.size() == 1 && tokens.front().is(tok::star); }
bool startsWith(Tokens tokens, tok::TokenKind kind) {
  return !tokens.empty() && tokens.front().is(kind);
}

class Parser {
public:
  Parser(Preprocessor &preprocessor, const Settings &settings)
      : preprocessor(preprocessor), settings(settings), report(preprocessor.getDiagnostics()) {}

  std::optional<ParsedPragma> parse(Tokens tokens, SourceLocation location) {
    pragma.location = location;
    if (!checkBrackets(tokens) || !parseName(tokens) || !parseOwnList(tokens))
      return std::nullopt;
    while (!tokens.empty())
      if (tokens.front().is(tok::comma) || (tokens.size() == 1 && tokens.front().is(tok::semi)))
        tokens = tokens.drop_front();
      else if (!parseClause(tokens))
        return std::nullopt;
    if (!settleClauses(pragma, settings, report))
      return std::nullopt;
    return ParsedPragma{std::move(pragma), std::move(expressions)};
  }

  std::optional<ParsedPragma> parse(const openmp::Construct &construct, const std::string &name,
                                    SourceLocation location,
                                    llvm::function_ref<Tokens(StringRef)> tokensOf) {
    const DirectiveName &meant = *llvm::find_if(directiveNames(), [&](const DirectiveName &entry) {
      return std::pair(entry.first, entry.second) == construct.name.split(' ');
    });
    pragma.construct = meant.construct;
    pragma.combined = meant.combined;
    pragma.isOpenMp = true;
    pragma.defaults = construct.defaults;
    pragma.keepsIndices = construct.keepsIndices;
    pragma.role = construct.role;
    pragma.name = name;
    pragma.location = location;
    for (const openmp::Clause &given : construct.clauses) {
      const ClauseName &entry = *llvm::find_if(clauseNames(), [&](const ClauseName &each) {
        return each.name == given.name && (each.name != "self" || each.keyword == Keyword::Self);
      });
      ClauseSyntax &clause =
          addClause(entry.keyword, given.written, placeOf(tokensOf(given.written)));
      clause.alwaysIn = given.always && entry.keyword != Keyword::CopyOut;
      clause.alwaysOut = given.always && entry.keyword != Keyword::CopyIn;
      clause.finalize = given.finalize;
      clause.isShared = given.isShared;
      clause.mapper = given.mapper;
      if (!given.operands.empty() && !parseOperands(entry, clause, tokensOf(given.operands)))
        return std::nullopt;
    }
    if (!settleClauses(pragma, settings, report))
      return std::nullopt;
    return ParsedPragma{std::move(pragma), std::move(expressions)};
  }

private:
  std::string spell(Tokens tokens) const {
    std::string text;
    for (const Token &token : tokens)
      text +=
          (token.hasLeadingSpace() && !text.empty() ? " " : "") + preprocessor.getSpelling(token);
    return text;
  }

  bool checkBrackets(Tokens tokens) const {
    SmallVector<const Token *> open;
    for (const Token &token : tokens) {
      if (nesting(token) > 0 || (nesting(token) < 0 && open.empty()))
        open.push_back(&token);
      // In Clang's list of tokens, each closing bracket follows its opening one.
      else if (nesting(token) < 0 && open.back()->getKind() + 1 == token.getKind())
        open.pop_back();
      else if (nesting(token) < 0)
        break;
    }
    return open.empty() || report.error(open.back()->getLocation(),
                                        "this '" + spell(*open.back()) + "' has no partner");
  }

  bool parseName(Tokens &tokens) {
    const StringRef first = wordAt(tokens);
    if (first.empty())
      return report.error(placeOf(tokens), "expected the name of a directive after 'acc'");
    SmallVector<StringRef> known;
    for (const DirectiveName &entry : directiveNames()) {
      known.push_back(entry.first);
      const bool twoWords = !entry.second.empty();
      if (entry.first != first || (twoWords && entry.second != wordAt(tokens.drop_front())))
        continue;
      pragma.construct = entry.construct;
      pragma.combined = entry.combined;
      pragma.name = (first + (twoWords ? " " : "") + entry.second).str();
      pragma.isOld = entry.age != DirectiveName::Age::Standard;
      if (entry.age != DirectiveName::Age::Clause)
        tokens = tokens.drop_front(twoWords ? 2 : 1);
      return true;
    }
    if (first == "enter" || first == "exit")
      return report.error(placeOf(tokens), "expected 'data' after '" + first + "'");
    if (const auto [head, tail] = first.split('_');
        llvm::any_of(directiveNames(), [&](const DirectiveName &each) {
          return !tail.empty() && each.first == head && each.second == tail;
        }))
      return report.error(placeOf(tokens), "unknown OpenACC directive '" + first +
                                               "'; did you mean '" + head + " " + tail + "'?");
    if (first == "end")
      return report.error(placeOf(tokens), "C and C++ have no 'end' directives; a construct covers "
                                           "one statement, so put braces around several");
    return report.error(placeOf(tokens),
                        "unknown OpenACC directive '" + first + "'" + suggestion(first, known));
  }

  /// The parentheses that follow the name of `cache`, `wait` or `routine`.
  bool parseOwnList(Tokens &tokens) {
    const bool listed = startsWith(tokens, tok::l_paren);
    if (pragma.construct == Construct::Routine && listed) {
      const Tokens name = takeGroup(tokens);
      pragma.routineName = spell(name);
      return !name.empty() || report.error(placeOf(name), "expected the name of a function");
    }
    if (pragma.construct == Construct::Wait) {
      ClauseSyntax &clause = addClause(Keyword::Wait, "wait", pragma.location);
      return !listed || parseWait(clause, takeGroup(tokens));
    }
    if (pragma.construct != Construct::Cache)
      return true;
    if (!listed)
      return report.error(placeOf(tokens),
                          "'" + pragma.name + "' needs a list of sections in parentheses");
    return parseVariables(addClause(Keyword::Cache, pragma.name, pragma.location),
                          takeGroup(tokens));
  }

  ClauseSyntax &addClause(Keyword keyword, StringRef name, SourceLocation location) {
    ClauseSyntax &clause = pragma.clauses.emplace_back();
    clause.keyword = keyword;
    clause.name = name;
    clause.location = location;
    return clause;
  }

  const ClauseName *lookUpClause(Tokens tokens) const {
    const StringRef word = wordAt(tokens);
    SmallVector<StringRef> suitable;
    bool exists = false;
    for (const ClauseName &entry : clauseNames()) {
      if (entry.suits(pragma) && entry.name == word)
        return &entry;
      if (entry.suits(pragma))
        suitable.push_back(entry.name);
      exists |= entry.name == word && !entry.isOld;
    }
    if (word.empty())
      report.error(placeOf(tokens), "expected a clause, not '" + spell(tokens.front()) + "'");
    else if (exists)
      report.error(placeOf(tokens), "'" + pragma.name + "' cannot have a '" + word + "' clause");
    else if (word == "for" && pragma.isCompute())
      report.error(placeOf(tokens), "unknown clause 'for'; did you mean 'loop'?");
    else
      report.error(placeOf(tokens), "unknown clause '" + word + "'" + suggestion(word, suitable));
    return nullptr;
  }

  bool parseClause(Tokens &tokens) {
    using enum ClauseName::Form;
    const ClauseName *entry = lookUpClause(tokens);
    if (!entry)
      return false;
    ClauseSyntax &clause = addClause(entry->keyword, entry->name, placeOf(tokens));
    tokens = tokens.drop_front();
    if (settings.legacy && startsWith(tokens, tok::l_square) && dropAxis(clause, tokens))
      return true;
    if (!startsWith(tokens, tok::l_paren))
      return llvm::is_contained({Nothing, Anything, OptionalCondition, OptionalInteger},
                                entry->form) ||
             llvm::is_contained({Keyword::Wait, Keyword::Gang, Keyword::Worker, Keyword::Vector},
                                clause.keyword) ||
             report.error(placeOf(tokens), "expected '(' after '" + clause.name + "'");
    return parseOperands(*entry, clause, takeGroup(tokens));
  }

  bool parseOperands(const ClauseName &entry, ClauseSyntax &clause, Tokens inside) {
    using enum ClauseName::Form;
    switch (entry.form) {
    case Nothing:
      // The older `seq(n)` and `host(n)` only cut a loop into strips.
      if (!pragma.isOld || clause.keyword != Keyword::Seq)
        return report.error(clause.location, "'" + clause.name + "' takes no argument");
      clause.keyword = Keyword::Hint;
      return true;
    case Anything: return true;
    case Variables: return parseVariables(clause, inside);
    case Condition:
    case OptionalCondition: return addValue(clause, Role::Condition, inside);
    case Integer:
    case OptionalInteger: return addValue(clause, Role::Integer, inside);
    case Integers: return parseIntegers(clause, inside);
    case Special: return parseSpecial(clause, inside);
    }
    return false;
  }

  /// Other compilers map loops to axes by `gang[1]` or `num_gangs[1](n)`, which changes no result.
  bool dropAxis(ClauseSyntax &clause, Tokens &tokens) const {
    if (!llvm::is_contained({Keyword::Gang, Keyword::Worker, Keyword::Vector, Keyword::NumGangs,
                             Keyword::NumWorkers, Keyword::VectorLength},
                            clause.keyword))
      return false;
    report.warning(clause.location, "'" + clause.name + "[...]' is not OpenACC, so it is left " +
                                        "out and Gangway chooses the schedule; remove it");
    clause.keyword = Keyword::Hint;
    std::ignore = takeGroup(tokens);
    if (startsWith(tokens, tok::l_paren))
      std::ignore = takeGroup(tokens);
    return true;
  }

  bool parseSpecial(ClauseSyntax &clause, Tokens inside) {
    switch (clause.keyword) {
    case Keyword::Reduction: return parseReduction(clause, inside);
    case Keyword::Wait: return parseWait(clause, inside);
    case Keyword::Gang: return parseGang(clause, inside);
    case Keyword::DeviceType: return parseDeviceTypes(clause, inside);
    case Keyword::Bind: return parseBind(clause, inside);
    case Keyword::Default:
      clause.words.push_back(spell(inside));
      return llvm::is_contained({"none", "present"}, clause.words.front()) ||
             report.error(placeOf(inside), "'default' takes 'none' or 'present'");
    case Keyword::Collapse: takeLabel(inside, "force"); break; // Loose nests are always allowed.
    default:
      if (pragma.construct == Construct::Routine)
        return report.error(clause.location,
                            "'" + clause.name + "' takes no argument on 'routine'");
      takeLabel(inside, clause.keyword == Keyword::Worker ? "num" : "length");
    }
    return addValue(clause, Role::Integer, inside);
  }

  /// Leaves `argument` alone if there are no tokens.
  void keep(Argument &argument, Role role, Tokens tokens) {
    if (tokens.empty())
      return;
    argument = expressions.size();
    expressions.push_back({role, tokens});
  }

  bool parseExpression(Argument &argument, Role role, Tokens tokens) {
    if (tokens.empty())
      return report.error(placeOf(tokens), "expected an expression");
    // A comma inside angle brackets belongs to a template.
    const size_t comma = findOutermost(tokens, tok::comma);
    if (comma < tokens.size() && findOutermost(tokens, tok::less) > comma)
      return report.error(tokens[comma].getLocation(), "only one expression is allowed here");
    keep(argument, role, tokens);
    return true;
  }

  bool addValue(ClauseSyntax &clause, Role role, Tokens tokens) {
    return parseExpression(clause.values.emplace_back(), role, tokens);
  }

  bool parseIntegers(ClauseSyntax &clause, Tokens inside) {
    for (const Tokens part : splitAtCommas(inside))
      if (clause.keyword == Keyword::Tile && isStar(part))
        clause.values.emplace_back();
      else if (!addValue(clause, Role::Integer, part))
        return false;
    const bool parallel = pragma.construct == Construct::Parallel;
    if (clause.keyword == Keyword::NumGangs && clause.values.size() > (parallel ? 3 : 1))
      return report.error(clause.location, parallel ? "'num_gangs' takes at most three sizes"
                                                    : "'num_gangs' takes one size on 'kernels'");
    return true;
  }

  bool parseWait(ClauseSyntax &clause, Tokens inside) {
    if (takeLabel(inside, "devnum")) {
      const size_t colon = findOutermost(inside, tok::colon);
      if (!parseExpression(clause.qualifier, Role::Integer, inside.take_front(colon)))
        return false;
      inside = inside.drop_front(std::min(colon + 1, inside.size()));
    }
    takeLabel(inside, "queues");
    return inside.empty() || parseIntegers(clause, inside);
  }

  bool parseGang(ClauseSyntax &clause, Tokens inside) {
    for (Tokens part : splitAtCommas(inside)) {
      bool parsed = false;
      if (takeLabel(part, "dim")) {
        parsed = parseExpression(clause.qualifier, Role::Integer, part);
      } else if (pragma.construct == Construct::Routine) {
        report.error(placeOf(part), "'gang' takes only 'dim:' on 'routine'");
      } else if (takeLabel(part, "static")) {
        Argument &chunk = clause.chunk.emplace(std::nullopt);
        parsed = isStar(part) || parseExpression(chunk, Role::Integer, part);
      } else if (!clause.values.empty()) {
        report.error(placeOf(part), "'gang' takes one number of gangs");
      } else {
        takeLabel(part, "num");
        parsed = addValue(clause, Role::Integer, part);
      }
      if (!parsed)
        return false;
    }
    return true;
  }

  bool parseDeviceTypes(ClauseSyntax &clause, Tokens inside) {
    for (const Tokens part : splitAtCommas(inside)) {
      if (!isStar(part) && (part.size() != 1 || wordAt(part).empty()))
        return report.error(placeOf(part), "expected a device type, such as 'nvidia', or '*'");
      clause.words.push_back(spell(part));
    }
    return pragma.construct != Construct::Set || clause.words.size() == 1 ||
           report.error(clause.location, "'set' takes one device type");
  }

  bool parseBind(ClauseSyntax &clause, Tokens inside) {
    const bool quoted = inside.size() == 1 && inside.front().is(tok::string_literal);
    clause.words.push_back(StringRef(spell(inside)).trim('"').str());
    return quoted || !wordAt(inside).empty() ||
           report.error(placeOf(inside), "'bind' takes the name of a function, or a string");
  }

  bool parseReduction(ClauseSyntax &clause, Tokens inside) {
    using enum ReductionOperator;
    const auto found =
        llvm::StringSwitch<std::optional<ReductionOperator>>(spell(inside.take_front(1)))
            .Cases({"+", "-"}, Add)
            .Case("*", Multiply)
            .Case("max", Max)
            .Case("min", Min)
            .Case("&", BitAnd)
            .Case("|", BitOr)
            .Case("^", BitXor)
            .Case("&&", And)
            .Case("||", Or)
            .Default(std::nullopt);
    if (!found || !startsWith(inside.drop_front(), tok::colon))
      return report.error(placeOf(inside), "'reduction' needs one of + * max min & | ^ && ||, then "
                                           "a colon and the variables, as in 'reduction(+:sum)'");
    clause.reduction = *found;
    return parseItems(clause, inside.drop_front(2));
  }

  bool applyModifier(ClauseSyntax &clause, Tokens tokens) const {
    const std::string word = spell(tokens);
    const bool in = llvm::is_contained({Keyword::Copy, Keyword::CopyIn}, clause.keyword);
    const bool out = llvm::is_contained({Keyword::Copy, Keyword::CopyOut}, clause.keyword);
    const bool creates = clause.keyword == Keyword::Create;
    if ((word == "always" && (in || out)) || (word == "alwaysin" && in) ||
        (word == "alwaysout" && out)) {
      clause.alwaysIn |= in && word != "alwaysout";
      clause.alwaysOut |= out && word != "alwaysin";
    } else if (word == "zero" && (creates || clause.keyword == Keyword::CopyOut)) {
      clause.zero = true;
    } else if (word == "capture" && (in || out || creates)) {
      // It asks for a separate copy, which a GPU always has.
      if (settings.device != Directive::DeviceType::Nvidia)
        return report.unsupported(placeOf(tokens), "the 'capture' modifier on the CPU targets");
    } else if (word != "readonly" ||
               !llvm::is_contained({Keyword::CopyIn, Keyword::Cache}, clause.keyword)) {
      return report.error(placeOf(tokens),
                          "'" + word + "' is not a modifier of '" + clause.name + "'");
    }
    return true;
  }

  bool parseVariables(ClauseSyntax &clause, Tokens inside) {
    if (const size_t colon = findOutermost(inside, tok::colon); colon < inside.size()) {
      for (const Tokens modifier : splitAtCommas(inside.take_front(colon)))
        if (!applyModifier(clause, modifier))
          return false;
      inside = inside.drop_front(colon + 1);
    }
    return parseItems(clause, inside);
  }

  bool parseItems(ClauseSyntax &clause, Tokens inside) {
    return llvm::all_of(splitAtCommas(inside),
                        [&](Tokens part) { return parseItem(clause.items.emplace_back(), part); });
  }

  bool parseItem(Item &item, Tokens tokens) {
    item.text = spell(tokens);
    item.location = placeOf(tokens);
    Tokens rest = tokens;
    while (!rest.empty()) {
      Tokens after = rest.drop_front();
      if (nesting(rest.front()) > 0) {
        after = rest;
        const Tokens inside = takeGroup(after);
        if (findOutermost(inside, tok::colon) < inside.size())
          break;
      }
      rest = after;
    }
    if (rest.size() == tokens.size())
      return report.error(item.location, "expected a variable");
    for (const Token &token : tokens.drop_front())
      item.boundTokens.push_back(token.getLocation());
    item.base = expressions.size();
    expressions.push_back({Role::Place, tokens.drop_back(rest.size())});
    if (startsWith(rest, tok::l_paren))
      return report.error(placeOf(rest), "in C and C++ a section is written 'a[start:length]'");
    while (startsWith(rest, tok::l_square))
      if (!parseSubscript(item.subscripts.emplace_back(), takeGroup(rest)))
        return false;
    return rest.empty() ||
           report.error(placeOf(rest), "only subscripts may follow a section; name the member of "
                                       "one element at a time");
  }

  bool parseSubscript(Subscript &subscript, Tokens inside) {
    const size_t colon = findOutermost(inside, tok::colon);
    subscript.single = colon == inside.size();
    if (subscript.single)
      return parseExpression(subscript.lower, Role::Integer, inside);
    Tokens length = inside.drop_front(colon + 1);
    if (const size_t second = findOutermost(length, tok::colon); second < length.size()) {
      if (!pragma.isOpenMp || pragma.construct != Construct::Update)
        return report.error(placeOf(length), "a section has no stride; write '[start:length]'");
      keep(subscript.stride, Role::Integer, length.drop_front(second + 1));
      length = length.take_front(second);
    }
    keep(subscript.lower, Role::Integer, inside.take_front(colon));
    keep(subscript.length, Role::Integer, length);
    return true;
  }

  Preprocessor &preprocessor;
  const Settings &settings;
  Reporter report;
  Pragma pragma;
  std::vector<Expression> expressions;
};

} // namespace

std::optional<ParsedPragma> parsePragma(ArrayRef<Token> tokens, SourceLocation location,
                                        Preprocessor &preprocessor, const Settings &settings) {
  return Parser(preprocessor, settings).parse(tokens.drop_back(), location);
}

std::optional<ParsedPragma> parseTranslated(const openmp::Construct &construct,
                                            const std::string &name, SourceLocation location,
                                            llvm::function_ref<Tokens(StringRef)> tokensOf,
                                            Preprocessor &preprocessor, const Settings &settings) {
  return Parser(preprocessor, settings).parse(construct, name, location, tokensOf);
}

} // namespace gangway::c
