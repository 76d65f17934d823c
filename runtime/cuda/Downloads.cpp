#include "runtime/cuda/Downloads.h"

#include "runtime/base/Device.h"

#include <cstring>

namespace gangway::runtime {
namespace {

constexpr std::size_t alignment = 256;

} // namespace

char *Downloads::findRoom(std::size_t bytes) const {
  if (parcels.empty())
    return ring;
  char *oldest = parcels.front().staged;
  char *next = parcels.back().staged + ((parcels.back().bytes + alignment - 1) & ~(alignment - 1));
  if (next <= oldest)
    return next + bytes <= oldest ? next : nullptr;
  if (next + bytes <= ring + ringBytes)
    return next;
  return ring + bytes <= oldest ? ring : nullptr;
}

Status Downloads::makeRoom(std::size_t bytes, char *&room) {
  for (room = findRoom(bytes); !room; room = findRoom(bytes)) {
    if (const Status status = driver.cuEventSynchronize(parcels.front().delivered); failed(status))
      return status;
    spareEvents.push_back(parcels.front().delivered);
    parcels.pop_front();
  }
  return Status::Success;
}

Status Downloads::add(void *host, const void *device, std::size_t bytes, Stream stream) {
  const std::scoped_lock lock(mutex);
  Parcel parcel{host, nullptr, bytes, nullptr};
  Status status = ring ? Status::Success
                       : driver.cuMemHostAlloc(reinterpret_cast<void **>(&ring), ringBytes, 0);
  if (!failed(status))
    status = makeRoom(bytes, parcel.staged);
  if (!failed(status) && spareEvents.empty())
    status = driver.cuEventCreate(&spareEvents.emplace_back(), untimedEvent);
  if (failed(status))
    return status;
  parcel.delivered = spareEvents.back();
  spareEvents.pop_back();

  const auto deliver = [](void *erased) {
    const Parcel &arrived = *static_cast<Parcel *>(erased);
    if (!isLastWait)
      std::memcpy(arrived.host, arrived.staged, arrived.bytes);
  };
  status = driver.cuMemcpyAsync(parcel.staged, device, bytes, stream);
  if (!failed(status))
    status = driver.cuLaunchHostFunc(stream, deliver, &parcels.emplace_back(parcel));
  return failed(status) ? status : driver.cuEventRecord(parcel.delivered, stream);
}

} // namespace gangway::runtime
