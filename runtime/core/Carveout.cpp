#include "runtime/core/Carveout.h"

#include <algorithm>

namespace gangway::runtime {
namespace {

/// What the driver keeps for itself in each block.
constexpr int reservedBytes = 1024;
/// On an H200, a line solver that gets it all takes up to 1.7 times as long.
constexpr int mostPercent = 85;

} // namespace

int carveoutFor(const Properties &card, std::int64_t blocks, int sharedBytes, int available) {
  const std::int64_t each = (blocks + card.multiprocessors - 1) / card.multiprocessors;
  const std::int64_t needed = each * (sharedBytes + reservedBytes);
  return static_cast<int>(
      std::min<std::int64_t>(((100 * needed) + available - 1) / available, mostPercent));
}

void setCarveout(Device &device, const Modules::Kernel &kernel, const Grid &grid) {
  const Properties &card = device.properties();
  auto &[blocks, percent] = kernel.carveout;
  if (kernel.maxThreads != card.warpSize || blocks == volumeOf(grid.blocks))
    return;
  blocks = volumeOf(grid.blocks);
  int sharedBytes = 0;
  int available = 0;
  if (failed(
          device.functionAttribute(kernel.function, FunctionAttribute::SharedBytes, sharedBytes)) ||
      failed(device.attribute(Attribute::SharedBytesPerMultiprocessor, available)) ||
      available <= 0)
    return;
  // It is only a hint, which an old card may refuse.
  if (const int wanted = carveoutFor(card, blocks, sharedBytes, available); wanted != percent)
    device.setFunctionAttribute(kernel.function, FunctionAttribute::Carveout, percent = wanted);
}

} // namespace gangway::runtime
