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

/// Puts a wait for `count` queues, or for all, in the queue `async` of `device`.
void waitIn(int device, int async, const std::int64_t *queues, std::int64_t count) {
  Context *context = contextAt(device);
  if (!context)
    return;
  gw_construct construct{nullptr, async, 0, context->device.target, {context}};
  gw_resume(&construct);
  gw_wait(&construct, context->device.number, queues, count);
  gw_end(&construct);
}

} // namespace

int acc_async_test_device(int queue, int device) {
  Context *context = contextAt(device);
  if (!context)
    return 1;
  const std::scoped_lock lock(context->mutex);
  Queue *existing = context->existingQueue(resolveQueue(queue, nullptr));
  return !existing || context->isIdle(*existing, nullptr);
}

int acc_async_test(int queue) { return acc_async_test_device(queue, currentDevice); }

int acc_async_test_all_device(int device) {
  Context *context = contextAt(device);
  if (!context)
    return 1;
  const std::scoped_lock lock(context->mutex);
  return context->isIdle(nullptr);
}

int acc_async_test_all() { return acc_async_test_all_device(currentDevice); }

void acc_wait_device_async(int queue, int async, int device) {
  const std::int64_t number = queue;
  waitIn(device, async, &number, 1);
}

void acc_wait_async(int queue, int async) { acc_wait_device_async(queue, async, currentDevice); }

void acc_wait_device(int queue, int device) {
  acc_wait_device_async(queue, acc_async_sync, device);
}

void acc_wait(int queue) { acc_wait_device(queue, currentDevice); }

void acc_wait_all_device_async(int async, int device) { waitIn(device, async, nullptr, 0); }

void acc_wait_all_async(int async) { acc_wait_all_device_async(async, currentDevice); }

void acc_wait_all_device(int device) { acc_wait_all_device_async(acc_async_sync, device); }

void acc_wait_all() { acc_wait_all_device(currentDevice); }

int acc_wait_any_device(int count, int queues[], int device) {
  while (true) {
    bool anyQueue = false;
    for (int i = 0; i < count; ++i) {
      if (queues[i] == acc_async_sync)
        continue;
      if (acc_async_test_device(queues[i], device))
        return i;
      anyQueue = true;
    }
    if (!anyQueue)
      return -1;
    sched_yield();
  }
}

int acc_wait_any(int count, int queues[]) {
  return acc_wait_any_device(count, queues, currentDevice);
}

void acc_async_wait(int queue) { acc_wait(queue); }

void acc_async_wait_all() { acc_wait_all(); }

int acc_get_default_async() { return static_cast<int>(defaultQueue()); }

void acc_set_default_async(int async) { setDefaultQueue(async, nullptr); }

void *acc_get_cuda_stream(int async) {
  const Execution execution(async);
  return contextOf(&execution.construct) ? operationOf(&execution.construct).queue.stream : nullptr;
}

int acc_set_cuda_stream(int async, void *stream) {
  Context *context = currentContext(nullptr);
  if (!context)
    return 0;
  const std::scoped_lock lock(context->mutex);
  context->adoptStream(resolveQueue(async, nullptr), stream);
  return 1;
}
