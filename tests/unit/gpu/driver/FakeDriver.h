// Controls for a stand-in for libcuda.so.1, which follows the driver's documented behaviour.
//
// Work waits in its stream until something depends on it. Every kernel takes a launch header, an
// array of ints and a count, and adds 1 to each element.
#pragma once

#include <string>
#include <vector>

struct FakeDriver {
  std::vector<int> capabilities{90}; ///< One for each card.
  int version = 13000;
  int initStatus = 0;
  std::size_t memoryBytes = std::size_t{256} << 20;
  bool refusesCubins = false;
  bool kernelsFault = false;
  long failingCall = -1; ///< This call, counting from 0, returns an unknown error.

  long calls = 0;
  long allocations = 0;
  long launches = 0;
  long waits = 0;
  long pageableBytes = 0; ///< Copied to or from pageable memory.
  std::size_t pinnedBytes = 0;
  long managedBlocks = 0;
  std::vector<std::string> hints; ///< The prefetches and advice for managed memory.
  std::string loaded;             ///< The text of the last image that was accepted.
};

extern FakeDriver fakeDriver;
