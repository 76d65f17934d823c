// Launches, and questions about kernels.
#include "runtime/api/CudaState.h"

#include "runtime/core/CudaLoopSizes.h"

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

bool isBadShape(Status status) {
  return status == Status::InvalidConfiguration || status == Status::InvalidValue ||
         status == Status::LaunchOutOfResources || status == Status::CooperativeLaunchTooLarge ||
         status == Status::InvalidClusterSize;
}

std::string whyLost(const gw_kernel &kernel, const Launch &launch, Status status) {
  const auto &[blocks, threads, shared] = launch.grid;
  return format("%s:%ld: error: the kernel '%s' did not run: %s, for a grid of (%ld,%ld,%ld) "
                "blocks of (%ld,%ld,%ld) threads with %ld shared bytes; correct the chevrons, "
                "and check cudaGetLastError() after the launch\n",
                launch.site->file, launch.site->line, kernel.site->function, describe(status),
                blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2], shared);
}

/// Gives the grid as many blocks as the device runs at once, or none if the block is bad.
void fillDevice(Device &device, gw_kernel &kernel, Grid &grid) {
  Function function = nullptr;
  int resident = 0;
  functionOf(kernel, function);
  device.occupancy(function, static_cast<int>(volumeOf(grid.threads)), grid.sharedBytes, resident);
  grid.blocks = {std::int64_t{resident} * device.properties().multiprocessors, 1, 1};
}

/// Null unless `stub` is the host symbol of one of Gangway's kernels.
gw_kernel *kernelAt(const void *stub) {
  auto *code = static_cast<char *>(const_cast<void *>(stub));
  gw_cuda_stub_prefix prefix{};
  std::memcpy(&prefix, code - sizeof prefix, sizeof prefix);
  return prefix.magic == GW_CUDA_STUB_MAGIC ? reinterpret_cast<gw_kernel *>(code + prefix.kernel)
                                            : nullptr;
}

/// The answer to `work`, run on the kernel whose host symbol is `stub`.
template <typename Work>
std::int32_t onKernel(char *stub, Work work) {
  return onDevice([&](Device &device) {
    gw_kernel *kernel = kernelAt(stub);
    if (!kernel)
      return Status::InvalidDeviceFunction;
    Function function = nullptr;
    const Status status = functionOf(*kernel, function);
    return failed(status) ? status : work(device, function);
  });
}

/// type(cudaFuncAttributes).
struct KernelAttributes {
  std::int64_t sharedBytes, constantBytes, localBytes;
  std::int32_t maxThreads, registers, ptxVersion, binaryVersion, maxDynamicSharedBytes;
};

} // namespace

void cuda::launchConfigured(gw_kernel &kernel, const void *parameters) {
  Launch launch = std::exchange(next, {});
  if (!launch.site)
    fatal(kernel.site, format("the kernel '%s' was called with no chevrons; give its callers an "
                              "interface with attributes(global)",
                              kernel.site->function));
  Device &device = requireDevice(launch.site);
  if (launch.grid.blocks[0] == GW_CUDA_STAR)
    fillDevice(device, kernel, launch.grid);
  gw_cuda_start_managed(launch.site);
  const Status status = cuda::launch(kernel, launch.grid, parameters, launch.stream, launch.site);
  if (isBadShape(status))
    reportAtExit(whyLost(kernel, launch, status));
  else
    check(status, launch.site, "the launch");
  answer(status);
}

extern "C" {

void gw_cuda_configure(std::int32_t blocks_x, std::int32_t blocks_y, std::int32_t blocks_z,
                       std::int32_t threads_x, std::int32_t threads_y, std::int32_t threads_z,
                       std::int64_t shared_bytes, std::int64_t stream, const gw_site *site) {
  next = {{{blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}, shared_bytes},
          streamOf(stream),
          site};
}

void gw_cuda_use_c_runtime(void *push_configuration, void *get_last_error) {
  if (push_configuration)
    cudaC = {reinterpret_cast<decltype(cudaC.pushChevrons)>(push_configuration),
             reinterpret_cast<decltype(cudaC.takeError)>(get_last_error)};
}

void gw_cuda_configure_foreign(const void *stub) {
  if (kernelAt(stub))
    return;
  const Launch launch = std::exchange(next, {});
  Device &device = requireDevice(launch.site);
  if (device.target != GW_TARGET_GPU || !cudaC.pushChevrons)
    fatal(launch.site, "this kernel was not compiled by Gangway, so it must be CUDA C and run on a "
                       "GPU; give its definition attributes(global), or build without emu");
  gw_cuda_start_managed(launch.site);
  device.makeCurrent();
  const auto narrow = [](const std::array<std::int64_t, 3> &sizes) {
    std::array<std::int32_t, 3> narrowed{};
    std::ranges::copy(sizes, narrowed.begin());
    return narrowed;
  };
  cudaC.pushChevrons(narrow(launch.grid.blocks), narrow(launch.grid.threads),
                     launch.grid.sharedBytes, launch.stream);
}

void gw_cuda_size_loop(std::int32_t blocks_x, std::int32_t blocks_y, std::int32_t blocks_z,
                       std::int32_t threads_x, std::int32_t threads_y, std::int32_t threads_z,
                       const gw_site *site) {
  const auto size = [&](std::int32_t given) -> std::int64_t {
    if (given < 0 && given != GW_CUDA_STAR)
      fatal(site,
            format("the chevrons of this loop hold the size %d; use a positive one, or *", given));
    return std::max(given, 0);
  };
  const Grid sizes{{size(blocks_x), size(blocks_y), size(blocks_z)},
                   {size(threads_x), size(threads_y), size(threads_z)}};
  sizeNextLoop(sizes);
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

std::int32_t gw_cuda_occupancy(const gw_descriptor *result, char *stub, std::int32_t threads,
                               const gw_descriptor *sharedBytes) {
  return onKernel(stub, [&](Device &device, Function function) {
    int blocks = 0;
    const Status status = device.occupancy(function, threads, integerIn(sharedBytes), blocks);
    assignInteger(result, blocks);
    return status;
  });
}

} // extern "C"
