#include "support/Files.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <atomic>
#include <csignal>
#include <dirent.h>
#include <fcntl.h>
#include <mutex>
#include <unistd.h>

using namespace llvm;

namespace gangway {
namespace {

/// What is kept of a user's name in one of ours, which must fit the same limit.
constexpr std::size_t longestStem = 200;

std::atomic<const char *> privateFolder = nullptr;

void emptyFolder(const char *path) {
  const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  alignas(dirent64) std::array<char, 4096> entries{};
  for (ssize_t bytes = 0; (bytes = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < bytes;) {
      const auto *entry = reinterpret_cast<const dirent64 *>(&entries[at]);
      unlinkat(folder, entry->d_name, 0);
      at += entry->d_reclen;
    }
  }
  close(folder);
}

void onSignal(int number) {
  removeTemporaries();
  raise(number);
}

std::error_code writeAndClose(int file, StringRef bytes) {
  raw_fd_ostream out(file, /*shouldClose=*/true);
  out << bytes;
  out.close();
  const std::error_code error = out.error();
  out.clear_error();
  return error;
}

std::error_code writeInPlace(StringRef path, StringRef bytes) {
  const int file = path == "-" ? dup(STDOUT_FILENO) : open(path.str().c_str(), O_WRONLY | O_APPEND);
  return file < 0 ? errnoAsErrorCode() : writeAndClose(file, bytes);
}

std::error_code replace(StringRef path, StringRef bytes, unsigned mode) {
  // LLVM's own temporary files would take each % in the user's path for a place to fill.
  SmallString<0> suffix;
  sys::fs::createUniquePath("-%%%%%%%%.tmp", suffix, /*MakeAbsolute=*/false);
  SmallString<0> draft = sys::path::parent_path(path);
  sys::path::append(draft, sys::path::filename(path).take_front(longestStem) + suffix);
  sys::RemoveFileOnSignal(draft);
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  std::error_code error = file < 0 ? errnoAsErrorCode() : writeAndClose(file, bytes);
  if (!error)
    error = sys::fs::rename(draft, path);
  if (error && file >= 0)
    unlink(draft.c_str());
  sys::DontRemoveFileOnSignal(draft);
  return error;
}

} // namespace

Expected<std::string> temporaryPath(const Twine &name) {
  static std::mutex mutex;
  static unsigned count = 0;
  const std::scoped_lock lock(mutex);
  if (!privateFolder) {
    SmallString<0> parent;
    sys::path::system_temp_directory(/*erasedOnReboot=*/true, parent);
    std::ignore = sys::fs::make_absolute(parent);
    static std::string folder;
    folder = (parent + "/gangway-XXXXXX").str();
    if (!mkdtemp(folder.data()))
      return createStringError("cannot create a temporary file in '" + parent +
                               "': " + errnoAsErrorCode().message() +
                               "; set TMPDIR to a folder that you can write to");
    privateFolder = folder.c_str();
    std::atexit(removeTemporaries);
  }
  return (privateFolder.load() + ("/" + Twine(++count) + "-") +
          StringRef(name.str()).take_back(longestStem))
      .str();
}

void removeTemporaries() {
  // A thread or a program of ours may still be adding files.
  if (const char *folder = privateFolder.exchange(nullptr))
    for (int tries = 0; tries < 8 && rmdir(folder) != 0; ++tries)
      emptyFolder(folder);
}

void prepareForSignals() {
  // The programs that we run inherit the mask. With SIGXFSZ in it, a write past the user's limit
  // fails as it does on a full disk, and is not taken for a crash.
  sigset_t held;
  sigemptyset(&held);
  sigaddset(&held, SIGXFSZ);
  for (const int number :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    // LLVM would remove our files even for a signal that is ignored, as under nohup.
    if (action.sa_handler == SIG_IGN) {
      sigaddset(&held, number);
      continue;
    }
    action.sa_handler = onSignal;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_NODEFER | SA_ONSTACK);
    sigaction(number, &action, nullptr);
  }
  sigprocmask(SIG_BLOCK, &held, nullptr);
}

Error writeFile(StringRef path, StringRef bytes, unsigned mode) {
  const bool isStream = is_contained({"-", "/dev/stdout", "/dev/stderr"}, path) ||
                        path.starts_with("/dev/fd/") ||
                        (sys::fs::exists(path) && !sys::fs::is_regular_file(path));
  const std::error_code error = isStream ? writeInPlace(path, bytes) : replace(path, bytes, mode);
  if (!error)
    return Error::success();
  return createStringError("cannot write '" + path + "': " + error.message());
}

} // namespace gangway
