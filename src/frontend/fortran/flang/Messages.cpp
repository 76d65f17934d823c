#include "frontend/fortran/flang/Messages.h"

#include "frontend/fortran/flang/Hooks.h"
#include "support/Words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <map>
#include <set>

namespace gangway::fortran {
namespace {

using namespace Fortran::parser;

enum class When { Always, WhereMarked, ForNames, WithManagedHeap };

struct DropRow {
  Tie tie;
  When when;
  llvm::StringRef text;
};
constexpr DropRow dropRows[] = {
#define DROP(name, when, text) {Tie::name, When::when, text},
#include "frontend/fortran/flang/Ties.def"
};

struct WarnRow {
  Tie tie;
  llvm::StringRef text;
  llvm::StringRef reason;
};
constexpr WarnRow warnRows[] = {
#define WARN(name, text, reason) {Tie::name, text, reason},
#include "frontend/fortran/flang/Ties.def"
};

/// The places that are marked for each row. A Message hides its place and can only be compared with
/// another, so a message with no text stands for each place.
std::map<Tie, std::vector<Message>> markedPlaces;
std::map<Tie, std::set<std::string>> markedNames;
bool heapIsManaged = false;
bool dropsWarnings = false;

bool applies(const DropRow &row, const Message &message) {
  switch (row.when) {
  case When::Always: return true;
  case When::WithManagedHeap: return heapIsManaged;
  case When::ForNames:
    return markedNames[row.tie].count(firstQuoted(message.ToString()).str()) != 0;
  case When::WhereMarked:
    return llvm::any_of(markedPlaces[row.tie], [&](const Message &place) {
      return !message.SortBefore(place) && !place.SortBefore(message);
    });
  }
  llvm_unreachable("every case returns");
}

/// Whether a DROP row matches the text of `message` itself.
bool matchesDropRow(const Message &message) {
  const std::string text = message.ToString();
  for (const DropRow &row : dropRows)
    if (matches(row.text, text) && applies(row, message)) {
      noteFired(row.tie);
      return true;
    }
  return false;
}

/// The notes that say why `message` was given. Its other notes only point to a declaration or to an
/// enclosing construct.
std::vector<const Message *> reasonsOf(const Message &message) {
  std::vector<const Message *> reasons;
  for (Message::Reference note = message.attachment(); note; note = note->attachment())
    if (note->severity() != Severity::None && note->severity() != Severity::Context)
      reasons.push_back(note.get());
  return reasons;
}

bool isDropped(const Message &message) {
  const std::vector<const Message *> reasons = reasonsOf(message);
  return matchesDropRow(message) ||
         (!reasons.empty() &&
          llvm::all_of(reasons, [](const Message *reason) { return matchesDropRow(*reason); }));
}

void softenIfListed(Message &message) {
  const std::string text = message.ToString();
  for (const WarnRow &row : warnRows) {
    const auto isReason = [&](const Message *note) {
      return matches(row.reason, note->ToString());
    };
    if (matches(row.text, text) &&
        (row.reason.empty() || llvm::any_of(reasonsOf(message), isReason))) {
      noteFired(row.tie);
      message.set_severity(Severity::Warning);
    }
  }
}

/// Old programs pass any type to one procedure on purpose, in many calls. One warning for each
/// procedure is enough, and arrays of different shapes need none.
void thinOutMismatches(std::list<Message> &list) {
  std::set<std::string> procedures;
  list.remove_if([&](const Message &message) {
    using Fortran::common::UsageWarning;
    const std::string text = message.ToString();
    if (message.usageWarning() == UsageWarning::IncompatibleImplicitInterfaces)
      return llvm::StringRef(text).ends_with("incompatible dummy data object shapes") ||
             !procedures.insert(llvm::StringRef(text).split(':').first.str()).second;
    if (message.usageWarning() != UsageWarning::KnownBadImplicitInterface || !currentSource)
      return false;
    const AllCookedSources &cooked = currentSource->parsing.allCooked();
    const auto place = message.GetProvenanceRange(cooked);
    std::size_t offset = 0;
    const SourceFile *file =
        place ? cooked.allSources().GetSourceFile(place->start(), &offset) : nullptr;
    if (!file)
      return false;
    const llvm::StringRef call(file->content().data() + offset, file->content().size() - offset);
    return !procedures.insert(call.take_front(call.find_first_of("(\n")).rtrim().lower()).second;
  });
}

/// Old programs give a dummy array the size 1 where they mean `*`. One warning for each is enough.
void thinOutOverruns(std::list<Message> &list) {
  std::set<std::size_t> declarations;
  list.remove_if([&](const Message &message) {
    const Message::Reference declaration = message.attachment();
    if (message.IsFatal() || !declaration || !currentSource ||
        !matches("subscript * is greater than upper bound 1 for *", message.ToString()))
      return false;
    const auto place = declaration->GetProvenanceRange(currentSource->parsing.allCooked());
    return place && !declarations.insert(place->start().offset()).second;
  });
}

} // namespace

bool matches(llvm::StringRef pattern, llvm::StringRef text) {
  return llvm::cantFail(llvm::GlobPattern::create(pattern)).match(text);
}

Location Source::locate(CharBlock place) const {
  const AllCookedSources &cooked = parsing.allCooked();
  const auto range = cooked.GetProvenanceRange(place);
  const auto position =
      range ? cooked.allSources().GetSourcePosition(range->start()) : std::nullopt;
  if (!position)
    return {};
  llvm::StringRef path = *position->path;
  path.consume_front("./");
  return {path.str(), static_cast<unsigned>(position->line)};
}

void Source::warning(CharBlock place, const llvm::Twine &text) const {
  diagnostics.warning(locate(place), text);
}

void Source::error(CharBlock place, const llvm::Twine &text) const {
  diagnostics.error(locate(place), text);
}

void dropMessageAt(CharBlock place, Tie row) {
  markedPlaces[row].emplace_back(place, MessageFixedText("", 0));
}

void dropMessageAbout(CharBlock name, Tie row) { markedNames[row].insert(name.ToString()); }

void assumeManagedHeap() { heapIsManaged = true; }

void dropAllWarnings() { dropsWarnings = true; }

/// Flang asks this after each stage of its analysis, and before it prints any message.
bool hooks::anyFatalError(const Messages *messages, bool warningsAreErrors) {
  noteFired(Tie::anyFatalError);
  std::list<Message> &list = const_cast<Messages *>(messages)->messages();
  list.remove_if(isDropped);
  llvm::for_each(list, softenIfListed);
  thinOutMismatches(list);
  thinOutOverruns(list);
  if (dropsWarnings)
    list.remove_if([](const Message &message) { return !message.IsFatal(); });
  return original::anyFatalError(messages, warningsAreErrors);
}

} // namespace gangway::fortran
