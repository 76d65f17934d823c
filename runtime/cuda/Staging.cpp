#include "runtime/cuda/Staging.h"

#include "runtime/base/Settings.h"

#include <algorithm>
#include <cstring>

namespace gangway::runtime {
namespace {

constexpr int mostThreads = 8;
constexpr std::size_t bufferBytes = std::size_t{2} << 20;

struct Chunk {
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

} // namespace

struct Staging::Job {
  char *to;
  const char *from;
  std::size_t bytes;
  std::size_t chunkBytes = bufferBytes;
  std::atomic<std::size_t> claimed = 0;

  /// Empty when none is left.
  Chunk claim() {
    const std::size_t offset = claimed.fetch_add(chunkBytes);
    return offset < bytes ? Chunk{offset, std::min(chunkBytes, bytes - offset)} : Chunk{};
  }
};

Staging::Staging(const Driver &driver, void *context)
    : driver(driver), context(context), pool(std::min(mostThreads, availableCores())) {
  for (Lane lane; pool.size() > 1 && std::ssize(lanes) < pool.size() && !failed(open(lane));)
    lanes.push_back(lane);
}

Status Staging::open(Lane &lane) {
  Status status = driver.cuStreamCreate(&lane.stream, nonBlockingStream);
  for (Buffer &buffer : lane.buffers) {
    if (!failed(status))
      status = driver.cuMemHostAlloc(&buffer.memory, bufferBytes, 0);
    if (!failed(status))
      status = driver.cuEventCreate(&buffer.copied, untimedEvent);
  }
  return status;
}

Status Staging::uploadChunks(Lane &lane, Job &job) {
  int turn = 0;
  for (Chunk chunk = job.claim(); chunk.bytes; chunk = job.claim(), turn ^= 1) {
    const Buffer &buffer = lane.buffers[turn];
    Status status = driver.cuEventSynchronize(buffer.copied);
    if (!failed(status)) {
      std::memcpy(buffer.memory, job.from + chunk.offset, chunk.bytes);
      status = driver.cuMemcpyAsync(job.to + chunk.offset, buffer.memory, chunk.bytes, lane.stream);
    }
    if (!failed(status))
      status = driver.cuEventRecord(buffer.copied, lane.stream);
    if (failed(status))
      return status;
  }
  return driver.cuStreamSynchronize(lane.stream);
}

Status Staging::downloadChunks(Lane &lane, Job &job) {
  Chunk arriving;
  for (int turn = 0;; turn ^= 1) {
    const Chunk next = job.claim();
    const Buffer &empty = lane.buffers[turn];
    const Buffer &full = lane.buffers[turn ^ 1];
    Status status = Status::Success;
    if (next.bytes)
      status = driver.cuMemcpyAsync(empty.memory, job.from + next.offset, next.bytes, lane.stream);
    if (next.bytes && !failed(status))
      status = driver.cuEventRecord(empty.copied, lane.stream);
    if (arriving.bytes && !failed(status))
      status = driver.cuEventSynchronize(full.copied);
    if (arriving.bytes && !failed(status))
      std::memcpy(job.to + arriving.offset, full.memory, arriving.bytes);
    if (failed(status) || !next.bytes)
      return status;
    arriving = next;
  }
}

Status Staging::run(Job &job, Status (Staging::*serve)(Lane &, Job &)) {
  const std::scoped_lock lock(mutex);
  // At least four chunks for each thread, so that its two buffers overlap.
  while (job.chunkBytes > bufferBytes / 8 && job.bytes < job.chunkBytes * lanes.size() * 4)
    job.chunkBytes /= 2;
  std::atomic<Status> outcome = Status::Success;
  pool.run(std::ssize(lanes), [&](std::int64_t index) {
    Status status = driver.cuCtxSetCurrent(context);
    if (!failed(status))
      status = (this->*serve)(lanes[index], job);
    if (failed(status))
      outcome = status;
  });
  return outcome;
}

Status Staging::upload(char *device, const char *host, std::size_t bytes) {
  Job job{device, host, bytes};
  return run(job, &Staging::uploadChunks);
}

Status Staging::download(char *host, const char *device, std::size_t bytes) {
  Job job{host, device, bytes};
  return run(job, &Staging::downloadChunks);
}

} // namespace gangway::runtime
