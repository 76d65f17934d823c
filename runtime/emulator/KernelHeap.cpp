#include "runtime/emulator/KernelHeap.h"

#include "abi/gangway_emulator.h"

#include <algorithm>
#include <utility>

namespace gangway::runtime::emulator {
namespace {

/// A quarter of what an H100 holds, since a kernel that calls malloc needs many registers.
constexpr std::int64_t waveThreads = 65536;

std::int64_t numberOfThread() {
  std::int64_t number = 0;
  for (int axis = 2; axis >= 0; --axis)
    number = (number * gw_emu_here.grid_size[axis]) + gw_emu_here.block_index[axis];
  for (int axis = 2; axis >= 0; --axis)
    number = (number * gw_emu_here.block_size[axis]) + gw_emu_here.thread_index[axis];
  return number;
}

} // namespace

std::size_t &KernelHeap::spareOfThread() {
  const std::int64_t thread = numberOfThread();
  if (std::exchange(wave, thread / waveThreads) != thread / waveThreads)
    endWave();
  return spare[thread];
}

bool KernelHeap::take(std::size_t bytes, std::size_t limit) {
  std::size_t &own = spareOfThread();
  const std::size_t reused = std::min(own, bytes);
  if (bytes - reused > limit - std::min(charged, limit))
    return false;
  own -= reused;
  charged += bytes - reused;
  return true;
}

void KernelHeap::giveBack(std::size_t bytes) { spareOfThread() += bytes; }

void KernelHeap::endWave() {
  for (const auto &[thread, bytes] : std::exchange(spare, {}))
    charged -= std::min(bytes, charged);
}

} // namespace gangway::runtime::emulator
