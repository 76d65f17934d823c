#include "runtime/base/Properties.h"

namespace gangway::runtime {

Status readAttributes(Properties &properties, const std::function<Status(Attribute, int &)> &ask) {
  Status status = Status::Success;
  const auto read = [&](Attribute which) {
    int value = 0;
    if (!failed(status))
      status = ask(which, value);
    return value;
  };
  using enum Attribute;
  properties.capability = (read(CapabilityMajor) * 10) + read(CapabilityMinor);
  properties.multiprocessors = read(Multiprocessors);
  properties.threadsPerMultiprocessor = read(ThreadsPerMultiprocessor);
  properties.warpSize = read(WarpSize);
  properties.maxBlockThreads = read(MaxThreadsPerBlock);
  properties.maxBlock = {read(MaxBlockX), read(MaxBlockY), read(MaxBlockZ)};
  properties.maxGrid = {read(MaxGridX), read(MaxGridY), read(MaxGridZ)};
  properties.cacheBytes = read(CacheBytes);
  properties.maxPitch = read(MaxPitch);
  properties.sharesManagedMemory = read(ConcurrentManagedAccess) != 0;
  return status;
}

} // namespace gangway::runtime
