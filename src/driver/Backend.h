// LLVM's optimiser and code generator, for the host.
#pragma once

#include "driver/Options.h"

#include <llvm/ADT/SmallString.h>

namespace llvm {
class Module;
} // namespace llvm

namespace gangway::driver {

/// A CPU as LLVM describes one.
struct Processor {
  std::string name;
  Arguments features; ///< Each starts with + or -.
};
Processor hostProcessor(const Options &options);

enum class Format : std::uint8_t { Object, Assembly, Bitcode, Text };

/// Optimises `module`, which must be free of markers, and returns the bytes of its output file.
llvm::SmallString<0> generateHostCode(llvm::Module &module, const Options &options, Format format,
                                      bool settlesWaits);

} // namespace gangway::driver
