// Launches, the last error, and questions about kernels.
#include "runtime/api/CudaState.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <unistd.h>
#include <utility>

using namespace gangway::runtime;
using namespace gangway::runtime::cuda;

namespace {

struct Launch {
  Grid grid;
  Stream stream = nullptr;
  const gw_site *site = nullptr;
};

thread_local Launch next;
thread_local Status lastError = Status::Success;

/// A launch that did not run is reported at exit, unless the program has asked for its error.
class LostLaunch {
public:
  static LostLaunch &instance() {
    static LostLaunch lost;
    return lost;
  }

  void remember(const gw_kernel &kernel, const Launch &launch, Status status) {
    static const int registered = std::atexit([] { instance().report(); });
    static_cast<void>(registered);
    const std::scoped_lock lock(mutex);
    if (!message.empty())
      return;
    const auto &[blocks, threads, shared] = launch.grid;
    message = format("%s:%ld: error: the kernel '%s' did not run: %s, for a grid of (%ld,%ld,%ld) "
                     "blocks of (%ld,%ld,%ld) threads with %ld shared bytes; correct the chevrons, "
                     "and check cudaGetLastError() after the launch\n",
                     launch.site->file, launch.site->line, kernel.site->function, describe(status),
                     blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2], shared);
  }

  void forget() {
    const std::scoped_lock lock(mutex);
    message.clear();
  }

private:
  void report() const {
    if (message.empty())
      return;
    std::fflush(nullptr);
    std::fputs(message.c_str(), stderr);
    _exit(1);
  }

  std::mutex mutex;
  std::string message;
};

bool isBadShape(Status status) {
  return status == Status::InvalidConfiguration || status == Status::InvalidValue ||
         status == Status::LaunchOutOfResources;
}

/// The answer to `work`, run on the kernel whose host symbol is `stub`.
template <typename Work>
std::int32_t onKernel(char *stub, Work work) {
  return onDevice([&](Device &device) {
    gw_cuda_stub_prefix prefix{};
    std::memcpy(&prefix, stub - sizeof prefix, sizeof prefix);
    if (prefix.magic != GW_CUDA_STUB_MAGIC)
      return Status::InvalidDeviceFunction;
    Function function = nullptr;
    const Status status =
        functionOf(*reinterpret_cast<gw_kernel *>(stub + prefix.kernel), function);
    return failed(status) ? status : work(device, function);
  });
}

/// type(cudaFuncAttributes).
struct KernelAttributes {
  std::int64_t sharedBytes, constantBytes, localBytes;
  std::int32_t maxThreads, registers, ptxVersion, binaryVersion, maxDynamicSharedBytes;
};

} // namespace

std::int32_t cuda::answer(Status status) {
  if (failed(status) && status != Status::NotReady)
    lastError = status;
  return static_cast<std::int32_t>(status);
}

extern "C" {

void gw_cuda_configure(std::int32_t blocks_x, std::int32_t blocks_y, std::int32_t blocks_z,
                       std::int32_t threads_x, std::int32_t threads_y, std::int32_t threads_z,
                       std::int64_t shared_bytes, std::int64_t stream, const gw_site *site) {
  next = {{{blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}, shared_bytes},
          streamOf(stream),
          site};
}

void gw_cuda_launch(gw_kernel *kernel, const void *parameters) {
  const Launch launch = std::exchange(next, {});
  if (!launch.site)
    fatal(kernel->site, format("the kernel '%s' was called with no chevrons; give its callers an "
                               "interface with attributes(global)",
                               kernel->site->function));
  requireDevice(launch.site);
  gw_cuda_start_managed(launch.site);
  const Status status = cuda::launch(*kernel, launch.grid, parameters, launch.stream, launch.site);
  if (isBadShape(status))
    LostLaunch::instance().remember(*kernel, launch, status);
  else
    check(status, launch.site, "the launch");
  answer(status);
}

std::int32_t gw_cuda_peek_at_last_error() {
  if (failed(lastError))
    LostLaunch::instance().forget();
  return static_cast<std::int32_t>(lastError);
}

std::int32_t gw_cuda_get_last_error() {
  const std::int32_t code = gw_cuda_peek_at_last_error();
  lastError = Status::Success;
  return code;
}

void gw_cuda_get_error_string_(char *result, std::int64_t length, std::int32_t code) {
  assignString(result, length, describe(static_cast<Status>(code)));
}

std::int32_t gw_cuda_func_get_attributes(KernelAttributes *attributes, char *stub) {
  return onKernel(stub, [&](Device &device, Function function) {
    Status status = Status::Success;
    const auto ask = [&](FunctionAttribute which) {
      int value = 0;
      if (!failed(status))
        status = device.functionAttribute(function, which, value);
      return value;
    };
    using enum FunctionAttribute;
    const int capability = device.properties().capability;
    *attributes = {
        ask(SharedBytes), ask(ConstantBytes), ask(LocalBytes), ask(MaxThreads),
        ask(Registers),   capability,         capability,      ask(MaxDynamicSharedBytes)};
    return status;
  });
}

std::int32_t gw_cuda_func_set_attribute(char *stub, std::int32_t attribute,
                                        const gw_descriptor *value) {
  return onKernel(stub, [&](Device &device, Function function) {
    return device.setFunctionAttribute(function, static_cast<FunctionAttribute>(attribute),
                                       static_cast<int>(integerIn(value)));
  });
}

/// Cache preferences are advice, and the driver chooses well without it.
std::int32_t gw_cuda_func_set_cache_config(char *stub, std::int32_t /*preference*/) {
  return onKernel(stub, [](Device &, Function) { return Status::Success; });
}

std::int32_t gw_cuda_occupancy(std::int32_t *blocks, char *stub, std::int32_t threads,
                               const gw_descriptor *sharedBytes) {
  return onKernel(stub, [&](Device &device, Function function) {
    return device.occupancy(function, threads, integerIn(sharedBytes), *blocks);
  });
}

} // extern "C"
