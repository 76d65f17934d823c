// Copies between a GPU and pageable memory through pinned buffers, on several threads.
//
// The driver does the same with one thread, whose memcpy is several times slower than the bus.
#pragma once

#include "runtime/base/ThreadPool.h"
#include "runtime/cuda/Driver.h"

#include <mutex>
#include <vector>

namespace gangway::runtime {

class Staging {
public:
  /// Smaller copies do not repay the threads.
  static constexpr std::size_t leastBytes = std::size_t{8} << 20;

  /// `context` is current on the calling thread.
  Staging(const Driver &driver, void *context);

  /// False if the buffers could not be had, or there is only one core.
  [[nodiscard]] bool isUsable() const { return lanes.size() > 1; }

  /// These are ordered after no other work, and return when the data has landed.
  Status upload(char *device, const char *host, std::size_t bytes);
  Status download(char *host, const char *device, std::size_t bytes);

private:
  /// One of a thread's two buffers: it fills or empties one while the bus has the other.
  struct Buffer {
    void *memory = nullptr;
    Event copied = nullptr;
  };
  struct Lane {
    Stream stream = nullptr;
    std::array<Buffer, 2> buffers;
  };
  struct Job;

  Status open(Lane &lane);
  Status run(Job &job, Status (Staging::*serve)(Lane &, Job &));
  Status uploadChunks(Lane &lane, Job &job);
  Status downloadChunks(Lane &lane, Job &job);

  const Driver &driver;
  void *context;
  std::mutex mutex;
  std::vector<Lane> lanes;
  ThreadPool pool;
};

} // namespace gangway::runtime
