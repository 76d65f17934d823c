// Static data beyond the 2 GB that ordinary code can reach.
#pragma once

#include "driver/Workspace.h"

namespace gangway::driver {

/// What became of a link that failed.
enum class LargeData : std::uint8_t {
  NotTheCause,
  Moved,    ///< `inputs` has one more object, with which the link may succeed.
  Reported, ///< An error has been given.
};

/// Whether an object in the linker's `trace` has a common block of the kind that GCC writes under
/// -mcmodel=medium. lld takes its alignment for its address.
bool hasFarCommonBlock(llvm::StringRef trace);

/// `log` has the linker's messages, and `trace` its list of the files that it read.
///
/// The linker puts common blocks among the small data under any code model, so the large ones are
/// given definitions beyond it.
LargeData handleLargeData(llvm::StringRef log, llvm::StringRef trace, Arguments &inputs,
                          Workspace &workspace);

} // namespace gangway::driver
