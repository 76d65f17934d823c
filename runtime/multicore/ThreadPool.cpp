#include "runtime/multicore/ThreadPool.h"

#include "runtime/core/Settings.h"
#include "runtime/core/Status.h"

#include <algorithm>
#include <cstring>
#include <pthread.h>
#include <sched.h>

namespace gangway::runtime {
namespace {

/// Kernels keep automatic arrays on the stack. Pages that are never touched cost nothing.
constexpr std::size_t stackBytes = std::size_t{256} << 20;
/// Some hundreds of microseconds.
constexpr int idleSpins = 8192;
constexpr int spinsBetweenYields = 256;

/// A forked child has none of its parent's threads.
unsigned forkCount = 0;

template <typename Done>
void spinThenSleep(std::atomic<int> &word, int spins, Done done) {
  for (int value = word.load(std::memory_order_acquire); !done(value);
       value = word.load(std::memory_order_acquire)) {
    if (spins == 0)
      word.wait(value, std::memory_order_acquire);
    else if (--spins % spinsBetweenYields == 0)
      sched_yield();
    else
      __builtin_ia32_pause();
  }
}

} // namespace

struct alignas(64) ThreadPool::Worker {
  ThreadPool *pool = nullptr;
  int index = 0;
  std::atomic<int> hasJob = 0;
  /// What is left of its share, if the job has more tasks than threads.
  std::atomic<std::int64_t> nextTask = 0;
  std::int64_t endOfShare = 0;
};

std::int64_t ThreadPool::startOfShare(int thread) const {
  return (job.count / threads * thread) + (job.count % threads * thread / threads);
}

void ThreadPool::work(int thread) {
  if (job.count <= threads) {
    job.call(job.task, thread);
    return;
  }
  job.call(job.task, startOfShare(thread));
  for (int turn = 0; turn < threads; ++turn) {
    Worker &owner = workers[(thread + turn) % threads];
    // Looking first keeps the cache line of a finished share from going from core to core.
    while (owner.nextTask.load(std::memory_order_relaxed) < owner.endOfShare)
      if (const std::int64_t index = owner.nextTask++; index < owner.endOfShare)
        job.call(job.task, index);
  }
}

void *ThreadPool::serve(void *worker) {
  Worker &self = *static_cast<Worker *>(worker);
  ThreadPool &pool = *self.pool;
  while (true) {
    spinThenSleep(self.hasJob, pool.spins, [](int value) { return value != 0; });
    self.hasJob.store(0, std::memory_order_relaxed);
    pool.work(self.index);
    if (--pool.unfinished == 0)
      pool.unfinished.notify_one();
  }
}

void ThreadPool::startWorkers() {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { ++forkCount; });
  forks = forkCount;
  spins = threads <= availableCores() ? idleSpins : 0;
  workers = new Worker[threads];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  for (int i = 1; i < threads; ++i) {
    workers[i].pool = this;
    workers[i].index = i;
    pthread_t thread{};
    if (const int error = pthread_create(&thread, &attributes, serve, &workers[i]))
      fatal(nullptr, format("cannot start thread %d of %d: %s; lower ACC_NUM_CORES", i + 1, threads,
                            std::strerror(error)));
  }
  pthread_attr_destroy(&attributes);
}

void ThreadPool::runErased(std::int64_t count, const void *task, Call call) {
  const auto active = static_cast<int>(std::min<std::int64_t>(count, threads));
  if (active <= 1 || isBusy.exchange(true, std::memory_order_acquire)) {
    for (std::int64_t index = 0; index < count; ++index)
      call(task, index);
    return;
  }
  if (!workers || forks != forkCount)
    startWorkers();
  job = {count, task, call};
  for (int i = 0; count > threads && i < threads; ++i) {
    workers[i].nextTask.store(startOfShare(i) + 1, std::memory_order_relaxed);
    workers[i].endOfShare = startOfShare(i + 1);
  }
  unfinished.store(active - 1, std::memory_order_relaxed);
  for (int i = 1; i < active; ++i) {
    workers[i].hasJob = 1;
    workers[i].hasJob.notify_one();
  }
  work(0);
  spinThenSleep(unfinished, spins, [](int value) { return value == 0; });
  isBusy.store(false, std::memory_order_release);
}

} // namespace gangway::runtime
