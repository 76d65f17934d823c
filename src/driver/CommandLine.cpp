#include "driver/CommandLine.h"

#include "driver/FlagTable.h"
#include "support/Pasted.h"
#include "support/Spelling.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace gangway::driver {
namespace {

struct Match {
  const Flag *flag = nullptr;
  size_t length = 0; ///< Of the spelling; the longest wins.
  StringRef value;
  bool takesNextWord = false;
};

std::optional<Match> match(const Flag &flag, StringRef spelling, StringRef word) {
  using enum Flag::Form;
  if (!word.consume_front(spelling))
    return std::nullopt;
  if (word.empty())
    return Match{&flag, spelling.size(), "",
                 is_contained({Separate, JoinedOrSeparate, EqualsOrSeparate}, flag.form)};
  if (is_contained({Joined, JoinedOrSeparate}, flag.form) ||
      (is_contained({EqualsOrSeparate, OptionalList}, flag.form) && word.consume_front("=")))
    return Match{&flag, spelling.size(), word, false};
  return std::nullopt;
}

Match bestMatch(StringRef word) {
  Match best;
  for (const Flag &flag : flagTable())
    for (const StringRef spelling : flag.spellings)
      if (const auto found = match(flag, spelling, word); found && found->length > best.length)
        best = *found;
  return best;
}

void reportUnknownFlag(StringRef word, const Options &options, Diagnostics &diagnostics) {
  if (options.toleratesUnknownFlags) {
    diagnostics.warning({}, "the unknown flag '" + word + "' is left out");
    return;
  }
  SmallVector<StringRef> known;
  for (const Flag &flag : flagTable())
    append_range(known, flag.spellings);
  const std::string advice = suggestion(word.split('=').first, known);
  diagnostics.error({}, "unknown flag '" + word + "'" +
                            (advice.empty() ? "; --help lists the flags" : advice));
}

/// Returns false after an error. A path or a macro may hold any character, so a pasted one
/// counts there only if it seems to quote the value, or to stand between two flags.
bool checkForPasted(StringRef word, const Match &match, Diagnostics &diagnostics) {
  using enum Flag::Form;
  const std::string meant = withoutPasted(word);
  if (meant == word || sys::fs::exists(word))
    return true;
  const bool takesText = match.flag && (match.flag->form == JoinedOrSeparate ||
                                        word.contains('/') || word.starts_with("-Wl,") ||
                                        word.starts_with("-Wp,") || word.starts_with("-module="));
  for (auto found = findPasted(word); found;
       found = findPasted(word, found->offset + found->bytes)) {
    const std::string rest = withoutPasted(word.substr(found->offset));
    if (!takesText || found->offset == match.length ||
        (StringRef(rest).starts_with(" -") &&
         bestMatch(StringRef(rest).substr(1).split(' ').first).flag)) {
      diagnostics.error(
          {}, Twine(StringRef(meant).starts_with("-") ? "the flag '" : "there is no file '") +
                  word + (StringRef(meant).starts_with("-") ? "' " : "', and the name ") +
                  found->complaint());
      return false;
    }
  }
  return true;
}

/// LLVM's reader makes an empty word of a backslash at the end of a line.
void readResponseFile(StringRef text, StringSaver &saver, SmallVectorImpl<const char *> &words,
                      bool marksLineEnds) {
  const std::string joined = join(split(join(split(text, "\\\r\n"), ""), "\\\n"), "");
  cl::TokenizeGNUCommandLine(joined, saver, words, marksLineEnds);
}

Language languageOfFile(StringRef path, const Personality &personality) {
  const StringRef extension = sys::path::extension(path);
  if (extension == ".C")
    return Language::Cxx;
  return StringSwitch<Language>(extension.lower())
      .Cases({".c", ".i"}, personality.cxx ? Language::Cxx : Language::C)
      .Cases({".cpp", ".cc", ".cxx", ".c++", ".cp", ".ii"}, Language::Cxx)
      .Cases({".f", ".for", ".ftn", ".fpp", ".f77", ".f90", ".f95", ".f03", ".f08", ".f18"},
             Language::Fortran)
      .Case(".cuf", Language::CudaFortran)
      .Case(".s", Language::Assembly)
      .Default(Language::Linker);
}

void addFile(Options &options, StringRef path, const std::string &forced,
             Diagnostics &diagnostics) {
  Input input{path.str(), languageOfFile(path, options.personality), true, forced};
  if (!forced.empty()) {
    input.language = StringSwitch<Language>(forced)
                         .Case("c", Language::C)
                         .Case("c++", Language::Cxx)
                         .Cases({"f95", "f95-cpp-input"}, Language::Fortran)
                         .Cases({"assembler", "assembler-with-cpp"}, Language::Assembly)
                         .Default(Language::Linker);
    if (input.language == Language::Linker)
      diagnostics.error({}, "unknown language '" + forced + "' after -x; use c, c++ or f95");
  }
  if (path == "-") {
    if (forced.empty())
      input.language = options.personality.cxx ? Language::Cxx : Language::C;
  } else if (const std::error_code error = sys::fs::access(path, sys::fs::AccessMode::Exist)) {
    diagnostics.error({}, "cannot read '" + path + "': " + error.message());
  } else if (sys::fs::is_directory(path)) {
    diagnostics.error({}, "'" + path + "' is a folder, not a file");
  } else if (sys::path::extension(path) == ".cu" && forced.empty()) {
    diagnostics.error({}, "'" + path + "' is CUDA C; compile it with nvcc and link its object");
  }
  options.inputs.push_back(std::move(input));
}

void checkConsistency(const Options &options, Diagnostics &diagnostics) {
  if (options.shared && options.staticRuntime)
    diagnostics.error({}, "-static-gangway cannot be used with -shared, because a process may hold "
                          "only one copy of the runtime; leave one of them out");
  if (options.emitLlvm && options.goal == Goal::Program)
    diagnostics.error({}, "-emit-llvm needs -S or -c");
  const auto sources = count_if(
      options.inputs, [](const Input &input) { return input.language != Language::Linker; });
  if (options.goal != Goal::Program && !options.output.empty() && sources > 1)
    diagnostics.error({}, "-o names one file, but each source has its own result when nothing is "
                          "linked; leave -o out, or compile one source at a time");
  for (const Input &input : options.inputs)
    if (input.isFile && sys::fs::is_regular_file(input.text) &&
        sys::fs::equivalent(input.text, options.output))
      diagnostics.error({}, "the output would overwrite the input '" + input.text + "'");
}

} // namespace

Personality personalityOf(StringRef command) {
  const StringRef name = sys::path::filename(command);
  return {name.str(), name.ends_with("++") || name.ends_with("CC"),
          name.starts_with("pg") || name.starts_with("nv")};
}

Options readCommandLine(const Personality &personality, ArrayRef<const char *> words,
                        Diagnostics &diagnostics) {
  Options options;
  options.personality = personality;
  options.legacy = personality.vendor;

  BumpPtrAllocator storage;
  SmallVector<const char *> expanded(words);
  if (Error error = cl::ExpansionContext(storage, readResponseFile).expandResponseFiles(expanded))
    diagnostics.error({}, toString(std::move(error)));

  std::string language;
  SmallVector<StringRef> unknown;
  for (ArrayRef<const char *> rest = expanded; !rest.empty();) {
    const StringRef word = rest.front();
    const Match found = bestMatch(word);
    const size_t count = found.takesNextWord ? 2 : 1;
    if (count > rest.size()) {
      diagnostics.error({}, "'" + word + "' needs a value after it");
      break;
    }
    if (!checkForPasted(word, found, diagnostics)) {
      rest = rest.drop_front();
      continue;
    }
    if (found.flag)
      found.flag->apply({options, diagnostics, rest.take_front(count),
                         found.takesNextWord ? rest[1] : found.value, language});
    else if (word.starts_with("-") && word != "-")
      unknown.push_back(word);
    else
      addFile(options, word, language, diagnostics);
    rest = rest.drop_front(count);
    // The vendor's spelling of -Werror has a second word.
    if (word == "-Werror" && !rest.empty() && StringRef(rest.front()) == "all-warnings")
      rest = rest.drop_front();
  }
  for (const StringRef word : unknown)
    reportUnknownFlag(word, options, diagnostics);
  checkConsistency(options, diagnostics);
  return options;
}

void printHelp(const Personality &personality, raw_ostream &out) {
  out << "Usage: " << personality.name << " [FLAGS] FILES\n"
      << "Compiles and links C, C++ and Fortran with OpenACC, and CUDA Fortran.\n\n";
  for (const Flag &flag : flagTable())
    if (!flag.help.empty())
      out << formatv("  {0,-22} {1}\n", (flag.spellings.front() + flag.placeholder).str(),
                     flag.help);
}

} // namespace gangway::driver
