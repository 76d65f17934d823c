// Threads that stay alive between jobs. They spin briefly for the next job, and then sleep.
#pragma once

#include "runtime/base/Host.h"

#include <atomic>
#include <cstdint>

namespace gangway::runtime {

class ThreadPool {
public:
  /// `threads` counts the caller of `run`. The others start at the first job that needs them, and
  /// never end, so a pool is never destroyed.
  explicit ThreadPool(int threads) : threads(threads) {}

  [[nodiscard]] int size() const { return threads; }

  /// Calls `task(i)` for each i below `count`, and returns when all are done. Each thread has a
  /// contiguous share of the tasks, so that it meets the same data each time. When it has run them,
  /// it takes the far half of what another has left, since neighbours may share cache lines.
  /// All run in the caller's floating-point mode, and the caller gets the flags that they raise.
  /// While the pool is busy with another job, the caller does all the tasks itself.
  template <typename Task>
  void run(std::int64_t count, const Task &task) {
    runErased(count, &task, [](const void *erased, std::int64_t index) {
      (*static_cast<const Task *>(erased))(index);
    });
  }

private:
  using Call = void (*)(const void *, std::int64_t);
  struct Tasks;
  struct Worker;

  void runErased(std::int64_t count, const void *task, Call call);
  void startWorkers();
  [[nodiscard]] std::int64_t startOfShare(int thread) const;
  [[nodiscard]] Tasks takeFromOthers(int thread);
  void work(int thread);
  static void *serve(void *worker);

  const int threads;
  std::atomic<bool> isBusy = false;
  Worker *workers = nullptr;
  unsigned forks = 0; ///< How often the process had forked when the workers started.
  int spins = 0;

  struct alignas(host::cacheLineBytes) {
    std::int64_t count;
    const void *task;
    Call call;
    host::FloatingEnvironment environment; ///< The caller's.
  } job{};
  alignas(host::cacheLineBytes) std::atomic<int> unfinished = 0;
  std::atomic<unsigned> raised = 0; ///< The exception flags that the workers have added.
};

} // namespace gangway::runtime
