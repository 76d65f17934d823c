// The two files that Gangway needs from NVIDIA's toolkit, and the cards of this machine.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace gangway {

struct Toolkit {
  std::string ptxas;
  std::string libdevice;
  std::string libraries; ///< A folder, which only a whole toolkit has.
};

/// Looks in CUDA_HOME, beside the `nvcc` on the path, in /usr/local/cuda, and last in
/// `prefix`/lib/gangway/cuda. A folder serves if it has bin/ptxas and
/// nvvm/libdevice/libdevice.10.bc.
std::optional<Toolkit> findToolkit(llvm::StringRef prefix);

/// The distinct compute capabilities of the cards present, as 90 for 9.0. Empty without a driver.
std::vector<unsigned> presentCapabilities();

} // namespace gangway
