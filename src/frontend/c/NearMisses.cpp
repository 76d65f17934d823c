#include "frontend/c/NearMisses.h"

#include "frontend/c/Grammar.h"
#include "support/Pasted.h"
#include "support/Spelling.h"

#include <clang/Basic/DiagnosticLex.h>
#include <llvm/Support/Regex.h>

using namespace clang;

namespace gangway::c {
namespace {

/// Reads each pragma as it stands in the file, since a pasted character can hide the word `acc`.
class PasteFinder : public PPCallbacks {
public:
  explicit PasteFinder(Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  void PragmaDirective(SourceLocation place, PragmaIntroducerKind introducer) override {
    if (introducer != PIK_HashPragma)
      return;
    const SourceManager &sources = preprocessor.getSourceManager();
    const auto [file, offset] = sources.getDecomposedLoc(place);
    const StringRef rest = sources.getBufferData(file).substr(offset);
    std::size_t end = rest.find('\n');
    while (end != StringRef::npos && rest.take_front(end).rtrim(" \t\r").ends_with("\\"))
      end = rest.find('\n', end + 1);
    const StringRef text = rest.take_front(end);
    const std::optional<Pasted> pasted = findPastedInCode(text, {"//", "/*"});
    if (!pasted || !llvm::Regex("^#[ \t]*pragma[ \t]+acc([ \t]|$)").match(withoutPasted(text)))
      return;
    const Reporter report(preprocessor.getDiagnostics());
    place = place.getLocWithOffset(static_cast<int>(pasted->offset));
    if (pasted->isHarmless())
      report.warning(place, "this directive " + pasted->complaint());
    else
      report.error(place, "this directive " + pasted->complaint());
  }

private:
  Preprocessor &preprocessor;
};

/// Whether two words can only be the start of a directive, as other compilers' pragmas cannot.
bool startDirective(StringRef first, StringRef second) {
  return llvm::any_of(directiveNames(), [&](const DirectiveName &name) {
    Pragma pragma;
    pragma.construct = name.construct;
    const auto isSecond = [&](const ClauseName &clause) {
      return clause.name == second && clause.suits(pragma);
    };
    return name.first == first && name.age == DirectiveName::Age::Standard &&
           (name.second.empty() ? first == "kernels" || llvm::any_of(clauseNames(), isSecond)
                                : name.second == second);
  });
}

/// Clang hands it each pragma that has no handler of its own.
class UnknownPragmas : public PragmaHandler {
public:
  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer /*introducer*/,
                    Token &first) override {
    std::string text;
    SmallVector<std::string> words;
    for (Token token = first; !token.isOneOf(tok::eod, tok::eof);
         preprocessor.LexUnexpandedToken(token)) {
      const std::string spelling = StringRef(preprocessor.getSpelling(token)).lower();
      text += (token.hasLeadingSpace() && !text.empty() ? " " : "") + spelling;
      words.push_back(spelling);
    }
    words.resize(2);
    const SmallVector<StringRef> names(
        llvm::map_range(directiveNames(), [](const DirectiveName &name) { return name.first; }));
    const Reporter report(preprocessor.getDiagnostics());
    if (words[0] == "acc" || resemblesDirective(text, "acc", names))
      report.warning(first.getLocation(), "this pragma is ignored, since it does not start with "
                                          "the word 'acc' in lower case; write '#pragma acc'");
    else if (startDirective(words[0], words[1]))
      report.warning(first.getLocation(),
                     "this pragma is ignored, since it lacks 'acc'; write '#pragma acc " +
                         words[0] + "'");
    else
      preprocessor.Diag(first, diag::warn_pragma_ignored);
  }
};

} // namespace

void watchForNearMisses(Preprocessor &preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<PasteFinder>(preprocessor));
  preprocessor.AddPragmaHandler(new UnknownPragmas); // It takes ownership.
}

} // namespace gangway::c
