// What the files of CUDA Fortran's runtime share.
#pragma once

#include "abi/gangway_cuda.h"
#include "runtime/api/Descriptor.h"
#include "runtime/core/Cuda.h"

#include <bit>

namespace gangway::runtime::cuda {

/// Makes a failure the calling thread's last error, and returns the status as Fortran gets it.
std::int32_t answer(Status status);

/// The answer to `work`, run on the current device.
template <typename Work>
std::int32_t onDevice(Work work) {
  Device *device = nullptr;
  const Status status = currentDevice(device);
  return answer(failed(status) ? status : work(*device));
}

inline Stream streamOf(std::int64_t handle) { return std::bit_cast<Stream>(handle); }
/// The stream of an optional argument, or else the default stream.
inline Stream streamIn(const gw_descriptor *argument) {
  return streamOf(integerIn(argument, gw_cuda_default_stream()));
}

} // namespace gangway::runtime::cuda
