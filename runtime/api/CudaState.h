// What the files of CUDA Fortran's runtime share.
#pragma once

#include "abi/gangway_cuda.h"
#include "runtime/api/Descriptor.h"
#include "runtime/core/Cuda.h"

#include <bit>
#include <functional>

namespace gangway::runtime::cuda {

/// Makes a failure the calling thread's last error, and returns the status as Fortran gets it.
std::int32_t answer(Status status);

/// The answer to `work`, run on the current device. A kernel's fault is printed when it is first
/// met, and is the answer from then on.
std::int32_t onDevice(const std::function<Status(Device &)> &work);
/// Says that a launch did not run, unless the program asks for the last error before it ends.
void reportAtExit(const std::string &message);

/// Launches a kernel with the chevrons of the calling thread's last gw_cuda_configure.
void launchConfigured(gw_kernel &kernel, const void *parameters);

/// Two functions of CUDA's runtime library, which a program has if it has objects from nvcc.
struct CudaC {
  /// The host symbol of a kernel in CUDA C takes its chevrons from here.
  unsigned (*pushChevrons)(std::array<std::int32_t, 3> blocks, std::array<std::int32_t, 3> threads,
                           std::size_t sharedBytes, Stream stream) = nullptr;
  Status (*takeError)() = nullptr;
};
inline CudaC cudaC;

/// The null stream serves for cudaStreamLegacy and cudaStreamPerThread, which are 1 and 2.
inline Stream streamOf(std::int64_t handle) {
  return handle <= 2 ? nullptr : std::bit_cast<Stream>(handle);
}
/// The stream of an optional argument, or else the default stream.
inline Stream streamIn(const gw_descriptor *argument) {
  return streamOf(integerIn(argument, gw_cuda_default_stream()));
}

} // namespace gangway::runtime::cuda
