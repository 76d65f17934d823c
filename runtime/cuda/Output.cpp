#include "runtime/cuda/Output.h"

#include "runtime/cuda/Gpu.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace gangway::runtime {

gw_output Output::start(Device &gpu) {
  std::call_once(started, [&] {
    void *tickets = nullptr;
    void *slots = nullptr;
    if (failed(gpu.allocate(Memory::Device, sizeof *ring.tickets, tickets)) ||
        failed(gpu.allocate(Memory::Pinned, GW_OUTPUT_SLOTS * sizeof *ring.slots, slots)) ||
        failed(gpu.fill(tickets, "", 1, sizeof *ring.tickets, nullptr)))
      return;
    ring = {static_cast<std::uint32_t *>(tickets), static_cast<gw_output_slot *>(slots)};
    for (std::uint32_t i = 0; i < GW_OUTPUT_SLOTS; ++i)
      ring.slots[i].turn = i;
    device = &gpu;
    isStarted = true;
    watcher = std::thread(&Output::watch, this);
    // The driver frees the ring at exit, in a handler that runs after this one.
    on_exit([](int, void *output) { static_cast<Output *>(output)->stop(); }, this);
  });
  return ring;
}

void Output::stop() {
  if (isForkedChild())
    return;
  device->synchronize();
  isStarted = false;
  watcher.join();
}

bool Output::isFilled(std::uint32_t ticket) const {
  return std::atomic_ref(ring.slots[ticket % GW_OUTPUT_SLOTS].turn).load() == ticket + 1;
}

void Output::watch() {
  while (isStarted) {
    if (isFilled(next + (GW_OUTPUT_SLOTS / 2)) || isFilled(next + GW_OUTPUT_SLOTS - 1))
      drain(Status::Success);
    else
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

Status Output::drain(Status status) {
  if (!isStarted)
    return status;
  const std::scoped_lock lock(mutex);
  std::string text;
  for (std::uint32_t count = 0; count < GW_OUTPUT_SLOTS; ++count, ++next) {
    gw_output_slot &slot = ring.slots[next % GW_OUTPUT_SLOTS];
    // A fault leaves gaps, where threads had a ticket and no more.
    if (isFilled(next))
      text.append(reinterpret_cast<const char *>(slot.text),
                  std::min<std::size_t>(slot.bytes, sizeof slot.text));
    else if (!isKernelFault(status))
      break;
    std::atomic_ref(slot.turn).store(next + GW_OUTPUT_SLOTS);
  }
  if (!text.empty()) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
  }
  return status;
}

} // namespace gangway::runtime
