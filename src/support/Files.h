// The files that the driver writes. None is ever left half written, or open to other users before
// it is done.
#pragma once

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>

namespace gangway {

/// A new path that ends in `name`, in a folder that only the user can enter. The folder goes when
/// the process ends. Any thread may call it. The error is a message for the user.
llvm::Expected<std::string> temporaryPath(const llvm::Twine &name);
/// For the ways out that run no exit handlers. It is safe in a signal handler.
void removeTemporaries();
/// Makes signals remove that folder. Call it before LLVM installs its handlers, which pass on to
/// these.
void prepareForSignals();

/// Replaces `path` all at once, or leaves it alone. `-` is the standard output. The error is a
/// message for the user.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes,
                      unsigned mode = llvm::sys::fs::all_read | llvm::sys::fs::all_write);

} // namespace gangway
