// The routines of openacc.h that test, wait for and choose queues.
#include "include/openacc.h"
#include "runtime/api/Execution.h"

#include <sched.h>

using namespace gangway::runtime;

namespace {

constexpr int currentDevice = -1;

/// Null on the CPU targets.
Context *contextAt(int device) {
  if (device == currentDevice || isCpu(currentTarget()))
    return currentContext(nullptr);
  return &contextOf(device, nullptr);
}

/// Puts a wait for `count` queues of `device`, or for all, in the current device's queue `async`.
void waitIn(int device, int async, const std::int64_t *queues, std::int64_t count) {
  Context *context = contextAt(device);
  if (!context)
    return;
  Execution execution(async);
  gw_wait(&execution.construct, context->device.number, queues, count);
}

} // namespace

int acc_async_test_device(int wait_arg, int dev_num) {
  Context *context = contextAt(dev_num);
  if (!context)
    return 1;
  const std::scoped_lock lock(context->mutex);
  Queue *existing = context->existingQueue(resolveQueue(wait_arg, nullptr));
  return !existing || context->isIdle(*existing, nullptr);
}

int acc_async_test(int wait_arg) { return acc_async_test_device(wait_arg, currentDevice); }

int acc_async_test_all_device(int dev_num) {
  Context *context = contextAt(dev_num);
  if (!context)
    return 1;
  const std::scoped_lock lock(context->mutex);
  return context->isIdle(nullptr);
}

int acc_async_test_all() { return acc_async_test_all_device(currentDevice); }

void acc_wait_device_async(int wait_arg, int async_arg, int dev_num) {
  const std::int64_t number = wait_arg;
  waitIn(dev_num, async_arg, &number, 1);
}

void acc_wait_async(int wait_arg, int async_arg) {
  acc_wait_device_async(wait_arg, async_arg, currentDevice);
}

void acc_wait_device(int wait_arg, int dev_num) {
  acc_wait_device_async(wait_arg, acc_async_sync, dev_num);
}

void acc_wait(int wait_arg) { acc_wait_device(wait_arg, currentDevice); }

void acc_wait_all_device_async(int async_arg, int dev_num) {
  waitIn(dev_num, async_arg, nullptr, 0);
}

void acc_wait_all_async(int async_arg) { acc_wait_all_device_async(async_arg, currentDevice); }

void acc_wait_all_device(int dev_num) { acc_wait_all_device_async(acc_async_sync, dev_num); }

void acc_wait_all() { acc_wait_all_device(currentDevice); }

int acc_wait_any_device(int count, int wait_arg[], int dev_num) {
  if (count < 0)
    fatal(acc_error_invalid_argument, nullptr,
          format("acc_wait_any was given a count of %d; give the number of queues", count));
  while (true) {
    bool anyQueue = false;
    for (int i = 0; i < count; ++i) {
      if (wait_arg[i] == acc_async_sync)
        continue;
      if (acc_async_test_device(wait_arg[i], dev_num))
        return i;
      anyQueue = true;
    }
    if (!anyQueue)
      return -1;
    sched_yield();
  }
}

int acc_wait_any(int count, int wait_arg[]) {
  return acc_wait_any_device(count, wait_arg, currentDevice);
}

void acc_async_wait(int wait_arg) { acc_wait(wait_arg); }

void acc_async_wait_all() { acc_wait_all(); }

int acc_get_default_async() { return static_cast<int>(defaultQueue()); }

void acc_set_default_async(int async_arg) { setDefaultQueue(async_arg, nullptr); }

void *acc_get_cuda_stream(int async_arg) {
  const Execution execution(async_arg);
  return contextOf(&execution.construct) ? operationOf(&execution.construct).queue.stream : nullptr;
}

int acc_set_cuda_stream(int async_arg, void *stream) {
  Context *context = currentContext(nullptr);
  if (!context)
    return 0;
  const std::scoped_lock lock(context->mutex);
  context->adoptStream(resolveQueue(async_arg, nullptr), stream);
  return 1;
}
