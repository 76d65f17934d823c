// Everything that the runtime keeps for one device: memory, present data, queues and kernels.
//
// Callers hold `mutex` unless a function says otherwise. A function that returns no Status ends
// the program when the device fails.
#pragma once

#include "runtime/base/Activity.h"
#include "runtime/core/Modules.h"
#include "runtime/core/Pool.h"
#include "runtime/core/PresentTable.h"

#include <mutex>

namespace gangway::runtime {

/// The queues that stand for CUDA's streams are above any number that a program's `async` gives.
inline constexpr std::int64_t firstStreamQueue = std::int64_t{1} << 56;

/// Device memory that the kernels of one queue use in turn.
struct Workspace {
  char *address = nullptr;
  std::size_t bytes = 0;
};

/// An activity queue. The synchronous one is the null stream.
struct Queue {
  Stream stream = nullptr;
  Event marker = nullptr; ///< For ordering other queues after this one.
  Time firstPending = 0;  ///< Of the oldest operation not known to be done, or 0 for none.
  Time lastQueued = 0;
  Time lastVisible = 0; ///< Of the latest operation that may print or use the host's memory.
  Workspace ticket;
  Workspace partials;
  Workspace privates;
  std::int64_t number = GW_ASYNC_SYNC;
  bool wentBackward = false; ///< Its last large kernel ended with the first of its gangs.
  /// A result cell with the record of the last construct's kernel to start since it was idle.
  const void **running = nullptr;

  [[nodiscard]] bool mayHold(Time time) const { return firstPending && time >= firstPending; }
};

class Context {
public:
  explicit Context(Device &device) : device(device), pool(device), modules(*this) {}

  Device &device;
  /// Recursive, because a failure runs the program's exit handlers, which may call the runtime.
  std::recursive_mutex mutex;
  Pool pool;
  PresentTable table;
  Modules modules;
  std::atomic<bool> isOpen = true; ///< False from a shutdown to the next use.
  /// An assignment to device data may be in the null stream, which queues do not follow.
  std::atomic<bool> hasAssignment = false;

  /// Unless `status` is Success, ends the program, blaming `what` or the kernel that faulted.
  void check(Status status, const gw_site *site, const char *what,
             acc_error_t code = acc_error_system) {
    if (failed(status))
      fail(status, site, what, code);
  }

  /// `number` is a queue number or GW_ASYNC_SYNC.
  Queue &queue(std::int64_t number, const gw_site *site);
  /// Null if it was never used.
  Queue *existingQueue(std::int64_t number);
  std::vector<Queue *> queuesOtherThan(const Queue &queue);
  /// Makes `number` stand for a stream that the program owns.
  void adoptStream(std::int64_t number, Stream stream);
  /// Waits for the queues that stand for `stream`, which is about to be destroyed.
  void forgetStream(Stream stream);
  /// Records that an operation is being put in `queue`.
  void markBusy(Queue &queue);
  /// The same for one that touches only the device's memory once it is queued.
  void markUnseen(Queue &queue);
  /// The same for a kernel, which is remembered as a suspect for a fault.
  void markLaunch(Queue &queue, const gw_image_kernel &kernel, bool hasHeader);
  /// Records that the operation last marked in `queue` stores to `host` when its turn comes.
  void markArriving(Queue &queue, Span host);
  /// Waits for the queues that are still to store to `host`, which the runtime is about to use.
  void awaitArrivals(Span host, const gw_site *site);
  /// Takes the lock itself, and does not hold it while it waits.
  /// `isAskedFor` says that the program has a wait here.
  void wait(Queue &queue, const gw_site *site, bool isAskedFor = false);
  /// The same, until a kernel of the synchronous queue has changed a result cell that held `old`.
  void waitForChange(std::uint64_t *cell, std::uint64_t old, const gw_site *site);
  /// Whether the host may go on while the synchronous queue holds work that it cannot see.
  [[nodiscard]] bool defersWaits() const;
  /// The same as `wait`, for every queue.
  void waitForAll(const gw_site *site, bool isAskedFor = false);
  bool isIdle(Queue &queue, const gw_site *site);
  bool isIdle(const gw_site *site);
  /// Makes later work in `queue` wait for what `earlier` holds now.
  void orderAfter(Queue &queue, Queue &earlier, const gw_site *site);
  void orderAfterAll(Queue &queue, const gw_site *site);

  /// Memory that no queued work uses, except perhaps that of `user`, which may be null.
  Status tryAllocate(Memory kind, std::size_t bytes, std::size_t skip, const char *name,
                     const Queue *user, char *&address);
  char *allocate(std::size_t bytes, std::size_t skip, const char *name, const Queue *user,
                 const gw_site *site);
  /// Work that is queued already may go on using the memory.
  void release(char *address, const gw_site *site);
  /// The kind of memory at `address`, whoever allocated it.
  Memory kindOf(const void *address);

  /// Sixteen bytes that both the host and kernels can reach.
  char *takeResultCell(const gw_site *site);
  void returnResultCell(char *cell) { resultCells.push_back(cell); }

  /// Eight bytes of device memory for the synchronous queue, which may still use them once they are
  /// returned.
  char *takeDeviceCell(const gw_site *site);
  void returnDeviceCell(char *cell) { deviceCells.push_back(cell); }

  /// Waits for the device, then frees all memory and forgets all present data.
  Status reset();

private:
  struct Suspect {
    const gw_image_kernel *kernel = nullptr;
    const Queue *queue = nullptr;
    Time time = 0;
    bool hasHeader = false; ///< On a GPU, it stores to its queue's `running`.

    [[nodiscard]] bool mayRun() const { return kernel && queue->mayHold(time); }
  };

  struct Arrival {
    Span host;
    Queue *queue;
    Time time;
  };

  void fail(Status status, const gw_site *site, const char *what, acc_error_t code);
  /// The kernels that may have been running, the latest first.
  [[nodiscard]] std::vector<const gw_image_kernel *> findSuspects() const;
  /// Has the device tell when it has done the synchronous queue, if that holds nothing visible.
  bool signalProgress();
  Activity waiting(Queue &queue, const gw_site *site, bool isAskedFor);
  [[nodiscard]] Time horizon(const Queue *user) const;
  static void markDone(Queue &queue, Time time);

  Time clock = 0;
  Queue synchronous;
  std::map<std::int64_t, Queue> queues;
  std::vector<Stream> streams; ///< Those made for the queues, in order of first use, with repeats.
  std::array<Suspect, 256> suspects; ///< A ring.
  std::size_t launches = 0;
  Time *progress = nullptr; ///< In a result cell.
  bool canSignal = true;
  std::vector<Arrival> arrivals;
  std::vector<char *> resultCells;
  std::vector<char *> deviceCells;
};

/// The device, queue and source line that an operation belongs to.
struct Operation {
  Context &context;
  Queue &queue;
  const gw_site *site;
  bool isImplicit = false; ///< No clause or call of the program asks for it.

  [[nodiscard]] Activity activity(Act act, const char *name) const {
    return {.act = act,
            .site = site,
            .target = context.device.target,
            .device = &context.device,
            .stream = queue.stream,
            .name = name,
            .queue = queue.number,
            .isImplicit = isImplicit};
  }
};

} // namespace gangway::runtime
