#include "abi/gangway_simt.h"
#include "machine/Machine.h"

namespace gangway {

// The limits hold for every card, and the other figures suit them. The size of a card comes
// from the runtime.
const GpuModel nvidiaGpu{
    .warpSize = GW_WARP_SIZE,
    .largestBlock = 1024,
    .mostBlocksAcross = 65535,
    .wideBytes = 16,
    .sectorBytes = 32,
    .sharedBytes = 48 << 10,
    .histogramBytes = 32 << 10,
    .privateBytes = 16 << 10,
    // The card reserves a stack for every thread that it could hold, a quarter of a million.
    .stackBytes = 2 << 10,
    .iterationsOfLaunch = 2048,
};

} // namespace gangway
