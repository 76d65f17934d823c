#include "runtime/emulator/Card.h"

namespace gangway::runtime::emulator::card {

int attribute(Attribute which) {
  switch (which) {
  case Attribute::MaxThreadsPerBlock: return maxBlockThreads;
  case Attribute::MaxBlockX: return maxBlock[0];
  case Attribute::MaxBlockY: return maxBlock[1];
  case Attribute::MaxBlockZ: return maxBlock[2];
  case Attribute::MaxGridX: return maxGrid[0];
  case Attribute::MaxGridY: return maxGrid[1];
  case Attribute::MaxGridZ: return maxGrid[2];
  case Attribute::MaxPitch: return INT32_MAX;
  case Attribute::SharedBytesPerBlock: return defaultSharedBytes;
  case Attribute::ConstantBytes:
  case Attribute::RegistersPerBlock:
  case Attribute::RegistersPerMultiprocessor: return 65536;
  case Attribute::WarpSize: return warpSize;
  case Attribute::Multiprocessors: return multiprocessors;
  case Attribute::CacheBytes: return cacheBytes;
  case Attribute::CanMapHostMemory:
  case Attribute::UnifiedAddressing:
  case Attribute::ManagedMemory:
  case Attribute::CooperativeLaunch:
  case Attribute::ClusterLaunch:
  case Attribute::ConcurrentManagedAccess: return 1;
  case Attribute::ThreadsPerMultiprocessor: return threadsPerMultiprocessor;
  case Attribute::CapabilityMajor: return capability / 10;
  case Attribute::CapabilityMinor: return capability % 10;
  case Attribute::SharedBytesPerMultiprocessor:
  case Attribute::SharedBytesPerBlockOptIn: return optInSharedBytes;
  case Attribute::BlocksPerMultiprocessor: return blocksPerMultiprocessor;
  }
  return 0;
}

Properties properties(std::size_t memoryBytes) {
  Properties result{"Gangway emulator", memoryBytes, driverVersion};
  readAttributes(result, [](Attribute which, int &value) {
    value = attribute(which);
    return Status::Success;
  });
  return result;
}

} // namespace gangway::runtime::emulator::card
