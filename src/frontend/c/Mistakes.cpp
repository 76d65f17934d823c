#include "frontend/c/Mistakes.h"

#include "support/Pasted.h"
#include "support/Words.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/TextDiagnostic.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

using namespace clang;

namespace gangway::c {
namespace {

using Level = DiagnosticsEngine::Level;

/// The header that declares a library's name, or nothing.
StringRef headerOf(StringRef name) {
  for (const auto &[prefix, header] :
       {std::pair("MPI_", "mpi.h"), std::pair("acc_", "openacc.h"), std::pair("omp_", "omp.h")})
    if (name.starts_with(prefix))
      return header;
  return "";
}

StringRef lineOf(const SourceManager &sources, SourceLocation place) {
  const auto [file, offset] = sources.getDecomposedSpellingLoc(place);
  const StringRef text = sources.getBufferDataOrNone(file).value_or("");
  return text.substr(text.take_front(offset).rfind('\n') + 1).split('\n').first;
}

/// The first on the line of `place` that is in no string or comment. A harmless one comes last.
std::optional<Pasted> pastedAt(const SourceManager &sources, const LangOptions &language,
                               SourceLocation place) {
  const StringRef line = lineOf(sources, place);
  if (llvm::isASCII(line))
    return std::nullopt;
  // A string or a comment may have begun on an earlier line.
  const FileID file = sources.getDecomposedSpellingLoc(place).first;
  Lexer lexer(file, sources.getBufferOrFake(file), sources, language);
  std::optional<Pasted> found;
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    const StringRef text(sources.getCharacterData(token.getLocation()), token.getLength());
    if (text.begin() >= line.end())
      break;
    const bool isQuoted = token.isLiteral() && token.isNot(tok::numeric_constant);
    if (text.begin() >= line.begin() && !isQuoted && (!found || found->isHarmless()))
      if (const std::optional<Pasted> pasted = findPasted(text))
        found = pasted;
  }
  return found;
}

/// Whether the line of `place` starts with a word that only a statement can start with.
bool startsStatement(const SourceManager &sources, SourceLocation place) {
  const StringRef word = lineOf(sources, place).ltrim().take_while([](char each) {
    return llvm::isAlnum(each) || each == '_';
  });
  return word.data() == sources.getCharacterData(place) &&
         llvm::is_contained({"for", "if", "else", "while", "do", "switch", "return"}, word);
}

/// Whether an error with this `text` comes from CUDA's additions to the language. NVIDIA's headers
/// define the qualifiers away, and then a thread's index or a launch is the first to fail.
bool isAboutCuda(const Diagnostic &info, StringRef text) {
  const StringRef line = lineOf(info.getSourceManager(), info.getLocation());
  if (text == "expected expression")
    return line.split("<<<").second.contains(">>>");
  if (!text.starts_with("unknown type name") && !text.starts_with("use of undeclared"))
    return false;
  const StringRef name = firstQuoted(text);
  if (name == "threadIdx" || name == "blockIdx")
    return line.contains((name + ".").str());
  return llvm::is_contained({"__global__", "__device__", "__host__", "__shared__", "__constant__"},
                            name);
}

class Filter : public DiagnosticConsumer {
public:
  explicit Filter(DiagnosticsEngine &engine)
      : engine(engine), printer(engine.takeClient()),
        limit(engine.getDiagnosticOptions().ErrorLimit) {}

  void BeginSourceFile(const LangOptions &options, const Preprocessor *preprocessor) override {
    language = &options;
    printer->BeginSourceFile(options, preprocessor);
  }
  void EndSourceFile() override { printer->EndSourceFile(); }

  void HandleDiagnostic(Level level, const Diagnostic &info) override {
    if (level != Level::Note) {
      reworded.clear();
      isHidden = followsFromEarlier(level, info);
    }
    if (isHidden)
      return;
    DiagnosticConsumer::HandleDiagnostic(level, info);
    if (level == Level::Note || reworded.empty())
      printer->HandleDiagnostic(level, info);
    else
      TextDiagnostic(llvm::errs(), *language, engine.getDiagnosticOptions())
          .emitDiagnostic(FullSourceLoc(info.getLocation(), info.getSourceManager()), level,
                          reworded, {}, {});
    // The engine then says that they are too many, at the next one.
    if (limit && getNumErrors() >= limit)
      engine.setErrorLimit(limit);
  }

private:
  /// If not, it may set `reworded`. An error is hidden only after another.
  bool followsFromEarlier(Level level, const Diagnostic &info) {
    if (!language || !info.hasSourceManager() || info.getLocation().isInvalid())
      return false;
    const bool isError = level >= Level::Error;
    const auto isRepeat = [&](const Twine &cause) {
      return !said.insert((cause + (isError ? "" : " in a warning")).str()).second;
    };
    SmallString<0> text;
    info.FormatDiagnostic(text);
    const SourceManager &sources = info.getSourceManager();
    const std::optional<Pasted> pasted = pastedAt(sources, *language, info.getLocation());
    if (pasted && !text.starts_with("this directive") && info.getID() != diag::err_pp_hash_error &&
        (info.getID() == diag::ext_unicode_whitespace ||
         (isError && pasted->plain != " " && !sources.isInSystemHeader(info.getLocation())))) {
      reworded = "this line " + pasted->complaint() + ", here and on any later line";
      return isRepeat(pasted->name);
    }
    if (isOutsideFunction || isCuda)
      return true;
    if (isError && isAboutCuda(info, text)) {
      isCuda = true;
      reworded = "this is CUDA C, which Gangway does not compile; put the kernels and their "
                 "launches in a .cu file, compile it with nvcc and link its object";
      return false;
    }
    if (isError) {
      // The parser stumbles several times on its way out of a line that it cannot read.
      const SourceLocation place = sources.getExpansionLoc(info.getLocation());
      const std::pair line(sources.getFileID(place), sources.getExpansionLineNumber(place));
      if (std::exchange(lastLine, line) == line && text.starts_with("expected ") &&
          info.getID() < diag::DIAG_START_AST)
        return true;
    }
    switch (info.getID()) {
    case diag::err_expected_either:
    case diag::err_expected_unqualified_id:
      isOutsideFunction =
          (text == "expected identifier or '('" || text == "expected unqualified-id") &&
          startsStatement(sources, info.getLocation());
      if (isOutsideFunction)
        reworded =
            "this statement cannot stand outside a function; a '{' is missing above, or a '}' is "
            "one too many";
      return false;
    case diag::err_undeclared_var_use:
    case diag::err_undeclared_var_use_suggest:
    case diag::err_unknown_typename:
    case diag::err_unknown_typename_suggest: {
      const StringRef name = firstQuoted(text);
      if (const StringRef header = headerOf(name);
          !header.empty() && !text.str().contains("did you mean")) {
        reworded = (text + "; if it is the library's, add '#include <" + header + ">'").str();
        return isRepeat(header);
      }
      return isRepeat("name " + name);
    }
    case diag::err_function_definition_not_allowed:
      reworded =
          (text + "; a '}' is missing above, or else move it out of the function around it").str();
      return isRepeat("brace");
    case diag::err_expected: return text == "expected '}'" && said.contains("brace");
    default: return false;
    }
  }

  DiagnosticsEngine &engine;
  std::unique_ptr<DiagnosticConsumer> printer;
  unsigned limit;
  const LangOptions *language = nullptr;
  llvm::StringSet<> said;
  std::string reworded;
  std::pair<FileID, unsigned> lastLine; ///< Of an error.
  bool isOutsideFunction = false;       ///< The rest of a function is being read as declarations.
  bool isCuda = false;
  bool isHidden = false; ///< Notes go with the message before them.
};

} // namespace

void reportEachMistakeOnce(DiagnosticsEngine &engine) {
  engine.setErrorLimit(0);
  engine.setClient(new Filter(engine)); // It takes ownership.
}

} // namespace gangway::c
