#include "driver/Workspace.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileOutputBuffer.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;

namespace gangway::driver {

std::string installed(const Twine &relative) {
  static const std::string command = sys::fs::getMainExecutable(nullptr, nullptr);
  return (sys::path::parent_path(sys::path::parent_path(command)) + "/" + relative).str();
}

std::string llvmFile(const Twine &relative) { return installed("lib/gangway/llvm/" + relative); }

Workspace::~Workspace() {
  for (const std::string &path : temporaries)
    std::ignore = sys::fs::remove(path);
}

std::optional<std::string> Workspace::temporary(StringRef stem, StringRef suffix) {
  SmallString<0> path;
  if (const std::error_code error = sys::fs::createTemporaryFile(stem, suffix, path)) {
    diagnostics.error({}, "cannot create a temporary file: " + error.message() +
                              "; set TMPDIR to a folder that you can write to");
    return std::nullopt;
  }
  sys::RemoveFileOnSignal(path);
  return temporaries.emplace_back(path);
}

bool Workspace::run(const Arguments &command, std::optional<StringRef> output,
                    std::optional<StringRef> messages) {
  const SmallVector<StringRef> words(command.begin(), command.end());
  if (options.verbose) {
    for (const StringRef word : words) {
      errs() << ' ';
      sys::printArg(errs(), word, /*Quote=*/word.contains(' '));
    }
    errs() << '\n';
  }
  const SmallVector<std::optional<StringRef>> redirects{std::nullopt, output, messages};
  std::string problem;
  bool notStarted = false;
  const int status =
      sys::ExecuteAndWait(words.front(), words, {}, redirects, 0, 0, &problem, &notStarted);
  if (notStarted)
    diagnostics.error({}, "cannot run '" + words.front() + "': " + problem +
                              "; Gangway's installation is incomplete");
  // A reader that stops early, as `head` does, is no fault of ours.
  else if (status < 0 && !StringRef(problem).starts_with("Broken pipe"))
    internalError(sys::path::filename(words.front()) + " crashed (" + problem + ")");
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
  auto buffer =
      FileOutputBuffer::create(path, bytes.size(), executable ? FileOutputBuffer::F_executable : 0);
  if (buffer)
    copy(bytes, (*buffer)->getBufferStart());
  if (Error error = buffer ? (*buffer)->commit() : buffer.takeError()) {
    diagnostics.error({}, "cannot write '" + path + "': " + toString(std::move(error)));
    return false;
  }
  return true;
}

} // namespace gangway::driver
