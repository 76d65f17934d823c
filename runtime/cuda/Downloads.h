// Copies from a GPU to pageable memory that do not make the host wait, as the driver's own do.
//
// The data arrives in a ring of pinned memory. A host function, next in the stream, moves it on.
#pragma once

#include "runtime/cuda/Driver.h"

#include <deque>
#include <mutex>
#include <vector>

namespace gangway::runtime {

class Downloads {
public:
  static constexpr std::size_t ringBytes = std::size_t{64} << 20;

  explicit Downloads(const Driver &driver) : driver(driver) {}

  /// The device's context is current, and `bytes` is at most half of the ring. It waits only when
  /// the ring is full. Returns OutOfMemory, having done nothing, if there is no ring to be had.
  Status add(void *host, const void *device, std::size_t bytes, Stream stream);

private:
  struct Parcel {
    void *host;
    char *staged;
    std::size_t bytes;
    Event delivered;
  };

  [[nodiscard]] char *findRoom(std::size_t bytes) const;
  Status makeRoom(std::size_t bytes, char *&room);

  const Driver &driver;
  std::mutex mutex;
  char *ring = nullptr;
  std::deque<Parcel> parcels; ///< Oldest first.
  std::vector<Event> spareEvents;
};

} // namespace gangway::runtime
