// The host's end of the ring that carries one GPU's output. See abi/gangway_simt.h.
//
// Text appears when the host has waited for the device, as the driver's does. A thread prints it
// earlier only to make room.
#pragma once

#include "abi/gangway_simt.h"
#include "runtime/cuda/Driver.h"

#include <atomic>
#include <mutex>
#include <thread>

namespace gangway::runtime {

class Output {
public:
  /// Makes the ring at the first call, in the current context. The result is for kernels, and its
  /// members are null if there is no memory for it.
  gw_output start(const Driver &driver, Device &gpu);
  /// Prints the rest, and ends the thread.
  void stop();
  /// Prints what has arrived, and returns `status`, which is that of a wait.
  Status drain(Status status);

private:
  void watch();
  [[nodiscard]] bool isFilled(std::uint32_t ticket) const;

  std::once_flag started;
  std::atomic<bool> isStarted = false;
  Device *device = nullptr;
  gw_output onDevice{};
  /// Gangway's own memory and not the driver's, so that the thread can read it after a reset.
  gw_output_slot *slots = nullptr;
  std::thread watcher;
  std::mutex mutex;
  std::atomic<std::uint32_t> next = 0;
};

} // namespace gangway::runtime
