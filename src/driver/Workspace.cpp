#include "driver/Workspace.h"

#include "support/Files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <cstring>
#include <sysexits.h>

using namespace llvm;

namespace gangway::driver {

std::string installed(const Twine &relative) {
  static const std::string command = sys::fs::getMainExecutable(nullptr, nullptr);
  return (sys::path::parent_path(sys::path::parent_path(command)) + "/" + relative).str();
}

std::string llvmFile(const Twine &relative) { return installed("lib/gangway/llvm/" + relative); }

std::string forShell(const Arguments &command) {
  const auto quoted = [](const std::string &word) {
    if (!word.empty() && all_of(word, [](char letter) {
          return isAlnum(letter) || std::strchr("+,-./:=@_", letter);
        }))
      return word;
    return "'" + join(split(word, '\''), R"('\'')") + "'";
  };
  return join(map_to_vector(command, quoted), " ");
}

std::optional<std::string> Workspace::temporary(StringRef stem, StringRef suffix) {
  Expected<std::string> path = temporaryPath(stem + "." + suffix);
  if (path)
    return *path;
  diagnostics.error({}, toString(path.takeError()));
  return std::nullopt;
}

bool Workspace::run(const Arguments &command, std::optional<StringRef> output,
                    std::optional<StringRef> messages) {
  const SmallVector<StringRef> words(command.begin(), command.end());
  if (options.verbose)
    errs() << ' ' << forShell(command) << '\n';
  const SmallVector<std::optional<StringRef>> redirects{std::nullopt, output, messages};
  std::string problem;
  bool notStarted = false;
  const int status =
      sys::ExecuteAndWait(words.front(), words, {}, redirects, 0, 0, &problem, &notStarted);
  const StringRef name = sys::path::filename(words.front());
  const auto endedBy = [&](int signal) {
    return StringRef(problem).starts_with(strsignal(signal));
  };
  if (notStarted)
    diagnostics.error({}, "cannot run '" + words.front() + "': " + problem +
                              "; Gangway's installation is incomplete");
  else if (any_of(std::array{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU}, endedBy))
    diagnostics.error({}, name + " was stopped from outside (" + problem +
                              "); if memory ran out, run fewer jobs at once");
  // A reader that stops early, as `head` does, is no fault of ours.
  else if (status < 0 && !endedBy(SIGPIPE))
    internalError(name + " crashed (" + problem + ")");
  else if (status == EX_SOFTWARE)
    internalError(name + " could not go on");
  return status == 0;
}

std::unique_ptr<MemoryBuffer> Workspace::read(StringRef path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> buffer = MemoryBuffer::getFile(path);
  if (buffer)
    return std::move(*buffer);
  diagnostics.error({}, "cannot read '" + path + "': " + buffer.getError().message());
  return nullptr;
}

bool Workspace::write(StringRef path, StringRef bytes, bool executable) {
  using namespace sys::fs;
  if (Error error = writeFile(path, bytes, executable ? all_all : all_read | all_write)) {
    diagnostics.error({}, toString(std::move(error)));
    return false;
  }
  return true;
}

bool Workspace::deliver(StringRef draft, StringRef path, bool executable) {
  const std::unique_ptr<MemoryBuffer> bytes = read(draft);
  return bytes && write(path, bytes->getBuffer(), executable);
}

} // namespace gangway::driver
