// What we declare of NVIDIA's driver, against the toolkit's own headers.
// REQUIRES: cuda-headers
// RUN: grep -oE '\bcuda[A-Z]\w+ = -?[0-9]+' %root/modules/cudafor.cuf | sed -E 's/(.*) = (.*)/SAME(\1, \2)/' > %t.inc
// RUN: sed -E 's/^CUDA_ERROR/SAME/' %root/modules/cuda_errors.inc >> %t.inc
// RUN: clang++ -std=c++20 -fsyntax-only -I %root -I %toolkit/include -DCUDAFOR='"%t.inc"' %s
#include "runtime/cuda/Driver.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

// The header renames these to later versions, and keeps the ones that we call only as types.
#include <cudaTypedefs.h>
#undef cuMemPrefetchAsync
#undef cuMemAdvise
#undef cuEventElapsedTime
#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams
namespace first {
std::remove_pointer_t<PFN_cuMemPrefetchAsync_v8000> cuMemPrefetchAsync;
std::remove_pointer_t<PFN_cuMemAdvise_v8000> cuMemAdvise;
std::remove_pointer_t<PFN_cuEventElapsedTime_v2000> cuEventElapsedTime;
std::remove_pointer_t<PFN_cuGraphAddKernelNode_v10000> cuGraphAddKernelNode;
std::remove_pointer_t<PFN_cuGraphExecKernelNodeSetParams_v10010> cuGraphExecKernelNodeSetParams;
} // namespace first
using namespace first;

using namespace gangway::runtime;

/// Whether the two are passed alike, and for pointers, whether they lead to as many bytes.
template <typename Ours, typename Theirs>
constexpr bool agree() {
  using Our = std::remove_cv_t<std::remove_pointer_t<Ours>>;
  using Their = std::remove_cv_t<std::remove_pointer_t<Theirs>>;
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs> && !std::is_void_v<Our> &&
                !std::is_function_v<Our>)
    return agree<Our, Their>();
  else if constexpr (std::is_function_v<Our>)
    return std::is_same_v<Ours, Theirs>;
  else if constexpr (std::is_pointer_v<Ours>)
    return std::is_pointer_v<Theirs> || std::is_same_v<Theirs, CUdeviceptr>;
  else
    return sizeof(Ours) == sizeof(Theirs) && !std::is_pointer_v<Theirs> &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
}

template <typename... Ours, typename... Theirs>
constexpr bool agree(Status (**)(Ours...), CUresult (*)(Theirs...)) {
  return (agree<Ours, Theirs>() && ...);
}

#define FUNCTION(name, ...)                                                                        \
  static_assert(agree(static_cast<decltype(Driver::name) *>(nullptr), name), #name);
GANGWAY_DRIVER_FUNCTIONS(FUNCTION)
FUNCTION(cuStreamWriteValue64_v2)
FUNCTION(cuCtxGetId)

#define FIELD(ours, theirs)                                                                        \
  static_assert(offsetof(RowCopy, ours) == offsetof(CUDA_MEMCPY2D, theirs) &&                      \
                sizeof(RowCopy().ours) == sizeof(CUDA_MEMCPY2D().theirs));
FIELD(from.x, srcXInBytes) FIELD(from.y, srcY) FIELD(from.memoryType, srcMemoryType)
FIELD(from.host, srcHost) FIELD(from.device, srcDevice) FIELD(from.array, srcArray)
FIELD(from.pitch, srcPitch) FIELD(to.x, dstXInBytes) FIELD(to.y, dstY)
FIELD(to.memoryType, dstMemoryType) FIELD(to.host, dstHost) FIELD(to.device, dstDevice)
FIELD(to.array, dstArray) FIELD(to.pitch, dstPitch) FIELD(width, WidthInBytes) FIELD(height, Height)

#define NODE(ours, theirs)                                                                         \
  static_assert(offsetof(KernelNode, ours) == offsetof(CUDA_KERNEL_NODE_PARAMS_v1, theirs));
NODE(function, func) NODE(blocks, gridDimX) NODE(threads, blockDimX) NODE(sharedBytes, sharedMemBytes)
NODE(parameters, kernelParams) NODE(extra, extra)

#define SAME(theirs, ours) static_assert((long)(theirs) == (long)(ours));
SAME(CU_MEMORYTYPE_HOST, DriverHost)
SAME(CU_MEMORYTYPE_DEVICE, DriverDevice)
SAME(CU_MEMORYTYPE_UNIFIED, DriverUnified)
SAME(CU_EVENT_DISABLE_TIMING, untimedEvent)
SAME(CU_STREAM_NON_BLOCKING, nonBlockingStream)
SAME(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP, portableAndMapped)
SAME(CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP, portableAndMapped)
SAME(CU_MEM_ATTACH_GLOBAL, attachedGlobally)
SAME(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memoryTypeAttribute)
SAME(CU_POINTER_ATTRIBUTE_IS_MANAGED, isManagedAttribute)

// A switch with no default makes the compiler name any value of ours that is not checked.
#pragma clang diagnostic error "-Wswitch"
#define CASE(ours, theirs) case ours: SAME(theirs, ours)

void check(Attribute value) {
  using enum Attribute;
#define ROW(ours, theirs) CASE(ours, CU_DEVICE_ATTRIBUTE_##theirs)
  switch (value) {
    ROW(MaxThreadsPerBlock, MAX_THREADS_PER_BLOCK)
    ROW(MaxBlockX, MAX_BLOCK_DIM_X) ROW(MaxBlockY, MAX_BLOCK_DIM_Y) ROW(MaxBlockZ, MAX_BLOCK_DIM_Z)
    ROW(MaxGridX, MAX_GRID_DIM_X) ROW(MaxGridY, MAX_GRID_DIM_Y) ROW(MaxGridZ, MAX_GRID_DIM_Z)
    ROW(SharedBytesPerBlock, MAX_SHARED_MEMORY_PER_BLOCK)
    ROW(ConstantBytes, TOTAL_CONSTANT_MEMORY)
    ROW(WarpSize, WARP_SIZE)
    ROW(MaxPitch, MAX_PITCH)
    ROW(RegistersPerBlock, MAX_REGISTERS_PER_BLOCK)
    ROW(Multiprocessors, MULTIPROCESSOR_COUNT)
    ROW(CacheBytes, L2_CACHE_SIZE)
    ROW(CanMapHostMemory, CAN_MAP_HOST_MEMORY)
    ROW(ThreadsPerMultiprocessor, MAX_THREADS_PER_MULTIPROCESSOR)
    ROW(UnifiedAddressing, UNIFIED_ADDRESSING)
    ROW(CapabilityMajor, COMPUTE_CAPABILITY_MAJOR) ROW(CapabilityMinor, COMPUTE_CAPABILITY_MINOR)
    ROW(SharedBytesPerMultiprocessor, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)
    ROW(RegistersPerMultiprocessor, MAX_REGISTERS_PER_MULTIPROCESSOR)
    ROW(ManagedMemory, MANAGED_MEMORY)
    ROW(ConcurrentManagedAccess, CONCURRENT_MANAGED_ACCESS)
    ROW(CooperativeLaunch, COOPERATIVE_LAUNCH)
    ROW(SharedBytesPerBlockOptIn, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
    ROW(BlocksPerMultiprocessor, MAX_BLOCKS_PER_MULTIPROCESSOR)
    ROW(ClusterLaunch, CLUSTER_LAUNCH)
  }
}

void check(FunctionAttribute value) {
  using enum FunctionAttribute;
  switch (value) {
    CASE(MaxThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
    CASE(SharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
    CASE(ConstantBytes, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)
    CASE(LocalBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
    CASE(Registers, CU_FUNC_ATTRIBUTE_NUM_REGS)
    CASE(MaxDynamicSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    CASE(Carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
  }
}

void check(Limit value) {
  switch (value) {
    CASE(Limit::StackBytes, CU_LIMIT_STACK_SIZE)
    CASE(Limit::PrintBytes, CU_LIMIT_PRINTF_FIFO_SIZE)
    CASE(Limit::HeapBytes, CU_LIMIT_MALLOC_HEAP_SIZE)
  }
}

void check(Status value) {
  using enum Status;
  switch (value) {
    CASE(Success, CUDA_SUCCESS)
    CASE(InvalidValue, CUDA_ERROR_INVALID_VALUE)
    CASE(OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY)
    CASE(NotInitialized, CUDA_ERROR_NOT_INITIALIZED)
    CASE(Deinitialized, CUDA_ERROR_DEINITIALIZED)
    CASE(InvalidConfiguration, cudaErrorInvalidConfiguration)
    CASE(StubLibrary, CUDA_ERROR_STUB_LIBRARY)
    CASE(InsufficientDriver, cudaErrorInsufficientDriver)
    CASE(InvalidDeviceFunction, cudaErrorInvalidDeviceFunction)
    CASE(NoDevice, CUDA_ERROR_NO_DEVICE)
    CASE(InvalidDevice, CUDA_ERROR_INVALID_DEVICE)
    CASE(NoBinaryForGpu, CUDA_ERROR_NO_BINARY_FOR_GPU)
    CASE(InvalidHandle, CUDA_ERROR_INVALID_HANDLE)
    CASE(NotFound, CUDA_ERROR_NOT_FOUND)
    CASE(NotReady, CUDA_ERROR_NOT_READY)
    CASE(IllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS)
    CASE(LaunchOutOfResources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
    CASE(PeerAccessAlreadyEnabled, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED)
    CASE(PeerAccessNotEnabled, CUDA_ERROR_PEER_ACCESS_NOT_ENABLED)
    CASE(Assert, CUDA_ERROR_ASSERT)
    CASE(HostMemoryAlreadyRegistered, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED)
    CASE(HostMemoryNotRegistered, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED)
    CASE(LaunchFailed, CUDA_ERROR_LAUNCH_FAILED)
    CASE(CooperativeLaunchTooLarge, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE)
    CASE(NotSupported, CUDA_ERROR_NOT_SUPPORTED)
    CASE(InvalidClusterSize, CUDA_ERROR_INVALID_CLUSTER_SIZE)
  }
}

// The constants of the module cudafor. Two are pointers in C, which only this lets Clang fold.
#undef SAME
#define NODE(ours, theirs)                                                                         \
  static_assert(offsetof(KernelNode, ours) == offsetof(CUDA_KERNEL_NODE_PARAMS_v1, theirs));
NODE(function, func) NODE(blocks, gridDimX) NODE(threads, blockDimX) NODE(sharedBytes, sharedMemBytes)
NODE(parameters, kernelParams) NODE(extra, extra)

#define SAME(theirs, ours) static_assert(__builtin_constant_p(0) ? (long)(theirs) == (ours) : false);
#include CUDAFOR
