#include "frontend/openmp/Offload.h"

#include "frontend/openmp/Translator.h"
#include "support/Spelling.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

using namespace llvm;

namespace gangway::openmp {
namespace {

/// What may follow `target`, or stand inside it. C has `for` in the place of `do`.
constexpr auto teamsForms =
    std::to_array<StringRef>({"teams", "teams loop", "teams distribute", "teams distribute simd",
                              "teams distribute parallel do", "teams distribute parallel do simd"});
constexpr auto threadLoops =
    std::to_array<StringRef>({"parallel do", "parallel do simd", "parallel loop", "simd", "loop"});
/// Those that threads meet together, and that are no loops.
constexpr auto parallelForms = std::to_array<StringRef>(
    {"parallel", "parallel masked", "parallel sections", "parallel workshare"});
constexpr auto singleForms = std::to_array<StringRef>({"single", "sections", "workshare"});
/// The thread that meets a task runs it at once.
constexpr auto taskForms =
    std::to_array<StringRef>({"task", "taskloop", "masked taskloop", "parallel masked taskloop"});
constexpr auto dataForms = std::to_array<StringRef>({"data", "enter data", "exit data", "update"});

/// Who can meet `directive` at `place`.
Place executorOf(const Syntax &directive, Place place) {
  if (place != Place::Routine)
    return place == Place::LoneTeams ? Place::Teams : place;
  const bool bindsTeams = any_of(directive.clauses, [](const ClauseSyntax &clause) {
    return clause.name == "bind" && clause.operands == "teams";
  });
  if (directive.has("distribute") || bindsTeams)
    return Place::Teams;
  return directive.has("parallel") ? Place::Loop : Place::Threads;
}

StringRef variableOf(StringRef item) {
  return item.take_until([](char next) { return next == '[' || next == '('; }).trim();
}

} // namespace

Translator::Translator(const Syntax &syntax, Place place)
    : syntax(syntax), place(executorOf(syntax, place)), isTarget(syntax.startsWith("target")),
      isLimited(place == Place::Alone || place == Place::LoneTeams), mayBeOrdered(isLimited) {
  SmallVector<StringRef> words(drop_begin(syntax.words, isTarget ? 1 : 0));
  replace(words, StringRef(syntax.language == Language::C ? "do" : "for"), StringRef("other"));
  replace(words, StringRef("for"), StringRef("do"));
  replace(words, StringRef("master"), StringRef("masked"));
  form = join(words, " ");
  isData = isTarget && is_contained(dataForms, form);
}

Translation Translator::run() && {
  if (passesOver())
    return std::move(*this);
  // The words that follow a misspelt one of the name would all be taken for clauses.
  if (!syntax.clauses.empty() && syntax.clauses.front().operands.empty())
    if (const StringRef word = syntax.clauses.front().name;
        none_of(clauseRows(), [&](const ClauseRow &row) { return row.name == word; }))
      if (const std::string advice = suggestion(word, wordsOfNames());
          !advice.empty() && !is_contained(wordsOfNames(), word)) {
        error(word, "'" + word + "' is no part of an OpenMP directive" + advice);
        return std::move(*this);
      }
  if (!chooseConstruct())
    return std::move(*this);
  for (const ClauseSyntax &clause : syntax.clauses)
    read(clause);
  if (!syntax.rest.empty())
    error(syntax.rest, "expected a clause, not '" + syntax.rest + "'");
  if (isData)
    finishData();
  else if (isTask)
    finishTask();
  else
    finishCompute();
  if (isLimited && inside != Place::Host && inside != Place::Threads)
    inside = inside == Place::Teams ? Place::LoneTeams : Place::Alone;
  return std::move(*this);
}

bool Translator::error(StringRef where, const Twine &text) {
  problems.push_back({where, text.str()});
  return false;
}

bool Translator::unsupported(StringRef where, const Twine &what, const Twine &remedy) {
  return error(where, what + " is not supported yet" + remedy);
}

std::string Translator::quotedName() const {
  const StringRef first = syntax.text.take_until([](char each) { return !isAlpha(each); });
  return "'" + (syntax.words.empty() ? first.str() : syntax.name()) + "'";
}

/// One thread runs all the sections of a construct, and all of a loop that has the others in it.
/// No task is ever left to wait for.
bool Translator::passesOver() {
  if (place == Place::Host ||
      !is_contained(
          {"section", "scan", "ordered", "taskwait", "taskyield", "taskgroup", "allocate"}, form))
    return false;
  if (form == "taskgroup" ||
      (form == "ordered" &&
       all_of(syntax.clauses, [](const ClauseSyntax &each) { return each.operands.empty(); }))) {
    body = Body::Block;
    inside = place;
  }
  for (const ClauseSyntax &clause : syntax.clauses)
    if (form == "allocate" && clause.name == "allocator")
      readAllocators(clause);
    else if (form == "allocate" && !clause.name.empty())
      refuse(clause);
  return true;
}

bool Translator::chooseConstruct() {
  const bool isTeams = is_contained(teamsForms, form);
  const bool isDistribute = is_contained(teamsForms, "teams " + form) && form != "loop";
  const bool isLoop = (isTeams && form != "teams") || is_contained(threadLoops, form);
  if (isTarget && place != Place::Host)
    return error(syntax.text, quotedName() + " cannot be inside a target region; move it out");
  if (isData)
    return start(form, form == "data" ? Body::Block : Body::None, Place::Host);
  if (isTarget && isLoop)
    return start("parallel loop", Body::Loop, Place::Loop);
  if (isTarget && (isTeams || form.empty()))
    return start(isTeams ? "parallel" : "kernels", Body::Block,
                 isTeams ? Place::Teams : Place::Target);
  if (is_contained(parallelForms, form) && (isTarget || place != Place::Host)) {
    construct.role.isBlock = true;
    return start(isTarget ? "parallel loop" : "loop", Body::Block,
                 form == "parallel" ? Place::Threads : Place::Loop);
  }
  if (place == Place::Host)
    return unsupported(syntax.text, "OpenMP's " + quotedName() + " under -mp=gpu");
  if (isTeams)
    return error(syntax.text, quotedName() + " must follow 'target' with nothing in between");
  if (isDistribute && place != Place::Teams)
    return error(syntax.text, quotedName() + " must be directly inside 'teams'");
  if (isLoop || isDistribute || form == "do" || form == "do simd")
    return start("loop", Body::Loop, Place::Loop);
  if (StringRef name = form; name.consume_back(" simd"), is_contained(taskForms, name)) {
    isTask = true;
    construct.defaults.sharing = Defaults::Sharing::AsInTask;
    return start("loop", form == "task" ? Body::Block : Body::Loop, Place::Loop);
  }
  if (form == "atomic")
    return start("atomic", Body::Assignments, place);
  return chooseForThreads();
}

bool Translator::chooseForThreads() {
  TeamRole &role = construct.role;
  role.isBlock = true;
  role.isAlone = is_contained(singleForms, form) || form == "masked";
  role.waits = is_contained(singleForms, form) || form == "barrier";
  role.flushes = form == "flush";
  if (form == "critical")
    role.lock = "gangway.critical";
  if (role.isAlone || form == "critical")
    return start("loop", Body::Block, Place::Loop);
  if (role.waits || role.flushes)
    return start("loop", Body::None, Place::Host);
  return unsupported(syntax.text, quotedName() + " in a target region");
}

bool Translator::start(StringRef name, Body kind, Place within) {
  const auto *lasting = find(dataForms, name);
  construct.name = lasting == dataForms.end() ? name : *lasting;
  body = kind;
  inside = within;
  return true;
}

void Translator::finishData() {
  if (construct.clauses.empty() && addresses.empty() && problems.empty())
    error(syntax.text, quotedName() + (form == "update" ? " needs a 'to' or a 'from' clause"
                                                        : " needs a 'map' clause"));
  // OpenMP passes over data that is absent.
  if (form == "update" && mayBeAbsent)
    add("if_present");
  if (!construct.clauses.empty())
    append(std::move(construct));
  if (addresses.empty())
    return;
  addresses.push_back({"if_present", syntax.words.front(), {}});
  append({"host_data", std::move(addresses)});
}

void Translator::finishCompute() {
  TeamRole &role = construct.role;
  role.forks = syntax.has("parallel");
  if (body == Body::Loop) {
    // Where nothing shares the loop among teams, each team runs all of it.
    const bool isPerTeam =
        place == Place::Teams && !syntax.has("distribute") && (form != "loop" || !bindsTeams);
    construct.keepsIndices |= syntax.has("simd") || syntax.has("loop");
    if (isPerTeam)
      add("vector");
    describeSharing(isPerTeam);
    // Lanes keep the order of the statements, so `simd` alone promises less than independence.
    const bool isOneThread = role.sharesWork && !role.forks && place != Place::Threads;
    add(mayBeOrdered || form == "simd" || isOneThread ? "auto" : "independent");
  } else if (role.isBlock) {
    add("independent");
  }
  addSharing();
  const bool hasSecond = role.isBlock && role.forks && form != "parallel";
  construct.needsLoop = role.isBlock;
  append(std::move(construct));
  if (hasSecond)
    appendBlock({.isAlone = true});
}

void Translator::finishTask() {
  if (syntax.has("parallel")) {
    Construct &fork = appendBlock({.forks = true, .asksForThreads = construct.role.asksForThreads});
    fork.threads = construct.threads;
    fork.condition = construct.condition;
  }
  if (StringRef(form).contains("masked"))
    appendBlock({.isAlone = true});
  construct.role = {};
  construct.needsLoop = body == Body::Block;
  add("seq");
  addSharing();
  append(std::move(construct));
}

Construct &Translator::appendBlock(TeamRole role) {
  role.isBlock = true;
  return constructs.emplace_back(Construct{.name = "loop",
                                           .clauses = {{"independent", syntax.words.front(), {}}},
                                           .role = std::move(role),
                                           .needsLoop = true});
}

void Translator::addSharing() {
  const auto isLastValue = [&](StringRef item) {
    return any_of(lastValues,
                  [&](const List &each) { return is_contained(splitList(each.items), item); });
  };
  for (const auto &[clause, list] : firstValues)
    for (const StringRef item : splitList(list))
      if (isLastValue(item))
        continue;
      else if (isTarget && !construct.role.isBlock)
        add("firstprivate", *clause, item);
      else
        add("private", *clause, item).always = true;
  for (const auto &[clause, list] : lastValues)
    for (const StringRef item : splitList(list))
      if (isTarget && !isMapped(variableOf(item)))
        add("copy", *clause, item);
  if (construct.defaults.sharing == Defaults::Sharing::Shared)
    return;
  for (const auto &[clause, list] : concat<List>(sharedLists, lastValues))
    for (const StringRef item : splitList(list))
      add("private", *clause, variableOf(item)).isShared = true;
}

void Translator::describeSharing(bool isPerTeam) {
  TeamRole &role = construct.role;
  role.distributes = syntax.has("distribute");
  role.sharesWork = syntax.has("do") || syntax.has("for");
  if (syntax.has("loop") && !bindsThread) {
    role.distributes = syntax.has("teams") || (place == Place::Teams && !isPerTeam);
    role.forks |= role.distributes;
    role.sharesWork = role.forks || place == Place::Threads;
  }
  role.waits = role.sharesWork && !role.forks && !hasNoWait;
}

bool Translator::isMapped(StringRef item) const {
  return any_of(construct.clauses, [&](const Clause &clause) {
    return clause.written == "map" && any_of(splitList(clause.operands), [&](StringRef each) {
             return variableOf(each) == item;
           });
  });
}

void Translator::append(Construct finished) {
  append_range(finished.clauses, shared);
  constructs.push_back(std::move(finished));
}

bool isOffload(const Syntax &directive, Place place) {
  if (place == Place::Routine)
    return !directive.words.empty() && !directive.has("declare");
  if (place != Place::Host || directive.startsWith("target") || directive.has("interop"))
    return true;
  const auto mentions = [&](std::initializer_list<StringRef> words) {
    return any_of(words, [&](StringRef word) { return directive.text.contains(word); });
  };
  // The host's compiler would make these choices for the device's code too.
  if (directive.has("metadirective") || directive.has("variant"))
    return mentions({"target", "device", "teams"});
  return directive.has("requires") && mentions({"reverse_offload"});
}

bool ordersAtomics(const Syntax &directive) {
  return directive.has("requires") && any_of(directive.clauses, [](const ClauseSyntax &clause) {
           return clause.name == "atomic_default_mem_order" && clause.operands != "relaxed";
         });
}

Translation translate(const Syntax &directive, Place place) {
  return Translator(directive, place).run();
}

} // namespace gangway::openmp
