#include "runtime/base/Limits.h"

#include <algorithm>
#include <span>

namespace gangway::runtime {
namespace {

constexpr std::size_t neededStackBytes = std::size_t{8} << 10;
constexpr std::size_t neededHeapBytes = std::size_t{512} << 20;

unsigned bitOf(Limit limit) { return 1U << (static_cast<unsigned>(limit) % 32); }

} // namespace

Status chooseLimit(Device &device, Limit which, std::size_t bytes) {
  device.chosenLimits |= bitOf(which);
  return device.setLimit(which, bytes);
}

void raiseLimits(Device &device, const gw_image &image) {
  std::int64_t flags = 0;
  for (const gw_image_kernel &kernel : std::span(image.kernels, image.kernel_count))
    flags |= kernel.flags;
  const auto raise = [&](Limit which, std::size_t needed) {
    std::size_t now = 0;
    if ((device.chosenLimits & bitOf(which)) || failed(device.limit(which, now)))
      return;
    // A driver raises the stack by itself, so only a heap shows that someone chose it. The driver
    // refuses when memory is short or the heap is in use, and the old size then has to do.
    if (now < needed && (which == Limit::StackBytes || now == defaultHeapBytes))
      device.setLimit(which, needed);
  };
  if (flags & GW_KERNEL_GROWS_STACK)
    raise(Limit::StackBytes, neededStackBytes);
  if (flags & (GW_KERNEL_ALLOCATES | GW_KERNEL_SPILLS))
    raise(Limit::HeapBytes, std::min(neededHeapBytes, device.properties().memoryBytes / 16));
}

std::int64_t stackRoom(std::size_t stackBytes, std::size_t frameBytes) {
  // For the routines that are not inlined, such as malloc and printf.
  constexpr std::int64_t calleeBytes = 2 << 10;
  return static_cast<std::int64_t>(stackBytes - frameBytes) - calleeBytes;
}

} // namespace gangway::runtime
