// From the words of a command to Options.
#pragma once

#include "driver/Options.h"
#include "support/Diagnostics.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace gangway::driver {

Personality personalityOf(llvm::StringRef command);

/// Reads `words`, which exclude the command's name, and the response files that they name. Reports
/// unknown flags, missing files and requests that contradict each other.
Options readCommandLine(const Personality &personality, llvm::ArrayRef<const char *> words,
                        Diagnostics &diagnostics);

void printHelp(const Personality &personality, llvm::raw_ostream &out);

} // namespace gangway::driver
