// What a compilation needs from the system: Gangway's own files, temporary files, other programs.
#pragma once

#include "driver/Options.h"
#include "support/Diagnostics.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MemoryBuffer.h>

namespace gangway::driver {

/// The path of a file that is installed with this command, given from the prefix.
std::string installed(const llvm::Twine &relative);
/// The path of a file of LLVM's, given from its prefix.
std::string llvmFile(const llvm::Twine &relative);

/// `command` as a user would type it, for messages.
std::string forShell(const Arguments &command);

class Workspace {
public:
  Workspace(const Options &options, Diagnostics &diagnostics)
      : options(options), diagnostics(diagnostics) {}
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;

  /// The path for a new file, private to the user, that is removed at the end or on a signal.
  std::optional<std::string> temporary(llvm::StringRef stem, llvm::StringRef suffix);

  /// Runs a program, with no shell. Its output and its messages go to the files named, if any. A
  /// program that fails has said why; one that crashes is reported as Gangway's bug.
  bool run(const Arguments &command, std::optional<llvm::StringRef> output = {},
           std::optional<llvm::StringRef> messages = {});

  /// Null after an error.
  std::unique_ptr<llvm::MemoryBuffer> read(llvm::StringRef path);

  /// Replaces `path` all at once, or leaves it alone. `-` is the standard output.
  bool write(llvm::StringRef path, llvm::StringRef bytes, bool executable = false);
  /// The same, with a file that another program has finished. They leave half of one if stopped.
  bool deliver(llvm::StringRef draft, llvm::StringRef path, bool executable = false);

  const Options &options;
  Diagnostics &diagnostics;
};

} // namespace gangway::driver
