#include "runtime/base/ThreadPool.h"

#include "runtime/base/Settings.h"
#include "runtime/base/Status.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <numeric>
#include <pthread.h>
#include <sched.h>
#include <utility>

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
      host::pause();
  }
}

} // namespace

struct ThreadPool::Tasks {
  std::int64_t first = 0, end = 0;

  [[nodiscard]] bool empty() const { return first == end; }
};

struct alignas(host::cacheLineBytes) ThreadPool::Worker {
  ThreadPool *pool = nullptr;
  int index = 0;
  std::atomic<int> hasJob = 0;

  /// These three are for a job that has more tasks than threads.
  void give(Tasks tasks) {
    const std::scoped_lock lock(mutex);
    left = tasks;
    hasLeft.store(!left.empty(), std::memory_order_relaxed);
  }
  Tasks takeNext() {
    return take([&] { return Tasks{left.first, ++left.first}; });
  }
  Tasks takeFarHalf() {
    return take([&] {
      const std::int64_t middle = std::midpoint(left.first, left.end);
      return Tasks{middle, std::exchange(left.end, middle)};
    });
  }

private:
  template <typename Part>
  Tasks take(Part part) {
    // Looking first keeps the cache line of a finished share from going from core to core.
    if (!hasLeft.load(std::memory_order_relaxed))
      return {};
    const std::scoped_lock lock(mutex);
    const Tasks taken = left.empty() ? Tasks() : part();
    hasLeft.store(!left.empty(), std::memory_order_relaxed);
    return taken;
  }

  std::atomic<bool> hasLeft = false;
  std::mutex mutex;
  Tasks left; ///< Those that it has not begun.
};

std::int64_t ThreadPool::startOfShare(int thread) const {
  return (job.count / threads * thread) + (job.count % threads * thread / threads);
}

ThreadPool::Tasks ThreadPool::takeFromOthers(int thread) {
  for (int turn = 1; turn < threads; ++turn)
    if (const Tasks taken = workers[(thread + turn) % threads].takeFarHalf(); !taken.empty()) {
      workers[thread].give({taken.first + 1, taken.end});
      return {taken.first, taken.first + 1};
    }
  return {};
}

void ThreadPool::work(int thread) {
  if (job.count <= threads) {
    job.call(job.task, thread);
    return;
  }
  for (Tasks next{startOfShare(thread), startOfShare(thread) + 1}; !next.empty();) {
    job.call(job.task, next.first);
    next = workers[thread].takeNext();
    if (next.empty())
      next = takeFromOthers(thread);
  }
}

void *ThreadPool::serve(void *worker) {
  Worker &self = *static_cast<Worker *>(worker);
  ThreadPool &pool = *self.pool;
  while (true) {
    spinThenSleep(self.hasJob, pool.spins, [](int value) { return value != 0; });
    self.hasJob.store(0, std::memory_order_relaxed);
    pool.job.environment.giveToThisThread();
    pool.work(self.index);
    if (const unsigned flags = pool.job.environment.newExceptions())
      pool.raised |= flags;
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
  job = {count, task, call, host::FloatingEnvironment::ofThisThread()};
  for (int i = 0; count > threads && i < threads; ++i)
    workers[i].give({startOfShare(i) + 1, startOfShare(i + 1)});
  unfinished.store(active - 1, std::memory_order_relaxed);
  for (int i = 1; i < active; ++i) {
    workers[i].hasJob = 1;
    workers[i].hasJob.notify_one();
  }
  work(0);
  spinThenSleep(unfinished, spins, [](int value) { return value == 0; });
  if (raised.load(std::memory_order_relaxed))
    host::FloatingEnvironment::raiseQuietly(raised.exchange(0));
  isBusy.store(false, std::memory_order_release);
}

} // namespace gangway::runtime
