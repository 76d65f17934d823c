#include "frontend/fortran/mistakes/Mistakes.h"

#include "frontend/fortran/flang/Messages.h"
#include "frontend/fortran/mistakes/Errors.h"
#include "support/Words.h"

#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

namespace gangway::fortran {
namespace {

using namespace Fortran::parser;
using Fortran::frontend::CompilerInstance;
using llvm::StringRef;

Spot spotOf(const AllCookedSources &cooked, std::optional<ProvenanceRange> range) {
  Spot spot;
  if (range && cooked.allSources().IsValid(range->start())) {
    spot.range = *range;
    spot.file = cooked.allSources().GetSourceFile(range->start(), &spot.offset);
  }
  return spot;
}

std::vector<CookedLine> statementsOf(const Parsing &parsing) {
  const AllCookedSources &cooked = parsing.allCooked();
  const auto spotAt = [&](const char &letter) {
    return spotOf(cooked, cooked.GetProvenanceRange(CharBlock(&letter)));
  };
  const CharBlock whole = parsing.cooked().AsCharBlock();
  std::vector<CookedLine> statements;
  for (StringRef line : llvm::split(StringRef(whole.begin(), whole.size()), '\n'))
    if (line = line.trim(); !line.empty())
      statements.push_back({line, spotAt(*line.begin())});
  return statements;
}

void collect(Errors &errors, Messages &messages) {
  const AllCookedSources &cooked = errors.compiler.getAllCookedSources();
  messages.ResolveProvenances(cooked);
  std::map<std::pair<const SourceFile *, std::size_t>, std::size_t> starts;
  for (const auto &[index, each] : llvm::enumerate(errors.statements))
    starts.try_emplace({each.start.file, each.start.offset - each.start.column()}, index);
  std::multimap<std::pair<std::size_t, std::size_t>, Error> inOrder;
  for (Message &message : messages.messages()) {
    if (!message.IsFatal())
      continue;
    Error error{&message, message.ToString(), spotOf(cooked, message.GetProvenanceRange(cooked)),
                errors.statements.size()};
    if (const auto after = starts.upper_bound({error.spot.file, error.spot.offset});
        after != starts.begin() && std::prev(after)->first.first == error.spot.file)
      error.statement = std::prev(after)->second;
    inOrder.emplace(std::pair(error.statement, error.spot.range.start().offset()), error);
  }
  llvm::append_range(errors.all, llvm::make_second_range(inOrder));
}

enum class Stage : std::uint8_t { Scan, Parse, Semantics };

/// Returns false if there is no error, as when warnings count as errors.
bool reduce(CompilerInstance &compiler, Stage stage) {
  Messages &messages = stage == Stage::Semantics ? compiler.getSemanticsContext().messages()
                                                 : compiler.getParsing().messages();
  Errors errors{compiler};
  if (stage != Stage::Scan)
    errors.statements = statementsOf(compiler.getParsing());
  collect(errors, messages);
  if (errors.all.empty())
    return false;
  if (stage == Stage::Scan && !blameSourceForm(errors))
    reduceScanErrors(errors);
  else if (stage == Stage::Parse && !blameSourceForm(errors) && !blameNesting(errors))
    reduceParseErrors(errors);
  else if (stage == Stage::Semantics && !blameModules(errors))
    reduceUnknownNames(errors);
  std::set<const Message *> dropped;
  for (const Error &error : errors.all)
    if (error.isDropped)
      dropped.insert(error.message);
  if (dropped.size() == errors.all.size())
    return true;
  messages.messages().remove_if([&](const Message &message) {
    return message.IsFatal() ? dropped.count(&message) != 0 : errors.dropsWarnings;
  });
  return true;
}

/// Lets `checkDirectives` report the pasted characters of directives. Returns whether it did.
bool handOverDirectives(CompilerInstance &compiler, llvm::function_ref<bool()> checkDirectives) {
  const AllCookedSources &cooked = compiler.getAllCookedSources();
  const auto isInSpoiltDirective = [&](const Message &message) {
    const StringRef line = spotOf(cooked, message.GetProvenanceRange(cooked)).line();
    return (line.contains_insensitive("$acc") || line.contains_insensitive("$cuf")) &&
           !llvm::isASCII(line);
  };
  std::list<Message> &messages = compiler.getParsing().messages().messages();
  if (llvm::none_of(messages, isInSpoiltDirective) || !checkDirectives())
    return false;
  messages.remove_if(isInSpoiltDirective);
  return true;
}

/// Flang announces that a stage has failed, and then prints its messages.
class Announcements : public clang::DiagnosticConsumer {
public:
  Announcements(CompilerInstance &compiler, std::function<bool()> checkDirectives)
      : compiler(compiler), checkDirectives(std::move(checkDirectives)),
        printer(compiler.getDiagnostics().takeClient()) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &info) override {
    DiagnosticConsumer::HandleDiagnostic(level, info);
    llvm::SmallString<0> text;
    info.FormatDiagnostic(text);
    constexpr const char *scanFailed = "Could not scan ";
    if (text.starts_with(scanFailed) && handOverDirectives(compiler, checkDirectives)) {
      reduce(compiler, Stage::Scan);
      return;
    }
    for (const auto &[start, stage] :
         {std::pair(scanFailed, Stage::Scan), std::pair("Could not parse ", Stage::Parse),
          std::pair("Semantic errors in ", Stage::Semantics)})
      if (text.starts_with(start) && reduce(compiler, stage))
        return;
    printer->HandleDiagnostic(level, info);
  }

private:
  CompilerInstance &compiler;
  std::function<bool()> checkDirectives;
  std::unique_ptr<clang::DiagnosticConsumer> printer;
};

} // namespace

StringRef Spot::fileText() const {
  return file ? StringRef(file->content().data(), file->content().size()) : "";
}

std::size_t Spot::column() const {
  return file ? offset - (fileText().take_front(offset).rfind('\n') + 1) : 0;
}

StringRef Spot::line() const { return fileText().substr(offset - column()).split('\n').first; }

unsigned Spot::lineNumber() const { return file ? file->GetSourcePosition(offset).line : 0; }

bool Spot::sharesLineWith(const Spot &other) const {
  return file && file == other.file && offset - column() == other.offset - other.column();
}

bool Error::is(StringRef pattern) const { return matches(pattern, text); }

std::string Error::quoted() const { return firstQuoted(text).str(); }

void Error::reword(const llvm::Twine &words) {
  using namespace Fortran::parser::literals;
  *message = Message(spot.range, "%s"_err_en_US, words.str());
}

void Error::addNote(const Spot &place, const llvm::Twine &words) const {
  using namespace Fortran::parser::literals;
  message->Attach(place.range, "%s"_en_US, "note: " + words.str());
}

void Errors::keepOnly(Error &error) {
  for (Error &each : all)
    each.isDropped = &each != &error;
  dropsWarnings = true;
}

StringRef Errors::statementOf(const Error &error) const {
  return error.statement < statements.size() ? statements[error.statement].text : "";
}

std::vector<StringRef> namesIn(StringRef text) {
  std::vector<StringRef> names;
  while (!text.empty()) {
    const StringRef word =
        text.take_while([](char each) { return llvm::isAlnum(each) || each == '_'; });
    // A number may end with the name of its kind.
    if (const StringRef name =
            !word.empty() && llvm::isDigit(word.front()) ? word.split('_').second : word;
        !name.empty())
      names.push_back(name);
    if (text.front() == '\'' || text.front() == '"')
      text = text.drop_front().split(text.front()).second;
    else
      text = text.drop_front(std::max<std::size_t>(word.size(), 1));
  }
  return names;
}

std::string listed(llvm::ArrayRef<std::string> names) {
  constexpr std::size_t most = 5;
  if (names.size() > most + 1)
    return "'" + llvm::join(names.take_front(most), "', '") + "' and " +
           std::to_string(names.size() - most) + " more";
  return "'" + (names.size() > 1 ? llvm::join(names.drop_back(), "', '") + "' and '" : "") +
         names.back() + "'";
}

void reportEachMistakeOnce(CompilerInstance &compiler, std::function<bool()> checkDirectives) {
  // It takes ownership.
  compiler.getDiagnostics().setClient(new Announcements(compiler, std::move(checkDirectives)));
}

} // namespace gangway::fortran
