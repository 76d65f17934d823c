// The account of the heap that the kernels of one emulated device allocate from.
//
// A card runs tens of thousands of threads at once, and each holds its memory while the others take
// theirs. Here they run in turn. So what a thread frees serves only that thread, until its wave of
// threads has ended.
#pragma once

#include <cstdint>
#include <unordered_map>

namespace gangway::runtime::emulator {

class KernelHeap {
public:
  /// Charges `bytes` to the running thread. False if the heap, of `limit` bytes, is too small.
  bool take(std::size_t bytes, std::size_t limit);
  void giveBack(std::size_t bytes);
  /// A kernel has ended.
  void endWave();

private:
  /// What the running thread has freed, and not taken again.
  std::size_t &spareOfThread();

  std::size_t charged = 0; ///< What is allocated, and all that is spare.
  std::int64_t wave = 0;
  std::unordered_map<std::int64_t, std::size_t> spare;
};

} // namespace gangway::runtime::emulator
