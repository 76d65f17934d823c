// What the compiler knows of the hardware that it plans for. Outside this folder, no plan or
// schedule names a size of the card or an instruction of the host.
#pragma once

#include "machine/Architecture.h"

namespace gangway {

struct GpuModel {
  unsigned warpSize;
  std::int64_t largestBlock;       ///< In threads.
  std::int64_t mostBlocksAcross;   ///< On axes 1 and 2 of a grid.
  std::int64_t wideBytes;          ///< Of the widest load or store.
  std::uint64_t sectorBytes;       ///< The least that moves to or from memory.
  std::uint64_t sharedBytes;       ///< The most static shared memory that a block can have.
  std::uint64_t histogramBytes;    ///< Shared memory that leaves room for the largest blocks.
  std::uint64_t privateBytes;      ///< Shared memory that leaves room for many small blocks.
  std::uint64_t stackBytes;        ///< The largest variable that a thread keeps on its stack.
  std::int64_t iterationsOfLaunch; ///< One block runs so many in the time that a launch takes.
};

struct Machine {
  GpuModel gpu;
  const Architecture &cpu;
};

/// NVIDIA's cards and the emulator, which has their shape.
extern const GpuModel nvidiaGpu;

/// The machine that this compiler builds programs for.
const Machine &targetMachine();

} // namespace gangway
