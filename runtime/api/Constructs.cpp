// The calls that compiled directives make. See abi/gangway_abi.h.
#include "abi/gangway_waits.h"
#include "runtime/api/Execution.h"
#include "runtime/core/Comparison.h"
#include "runtime/core/Data.h"
#include "runtime/core/Images.h"
#include "runtime/core/Launch.h"
#include "runtime/core/Pieces.h"
#include "runtime/core/Trace.h"
#include "runtime/core/Transfer.h"
#include "runtime/multicore/CpuLaunch.h"

#include <bit>
#include <cstring>
#include <utility>

using namespace gangway::runtime;

namespace {

/// Something that gw_end must finish: a scalar result or a piece of scratch. On an accelerator it
/// lives in a result cell, and on the CPU it heads the scratch itself.
struct alignas(64) Pending {
  std::array<char, 16> value;
  Pending *next;
  void *host;
  std::size_t bytes;
  char *scratch;
};

Pending *pendingOf(const gw_construct *construct) {
  return static_cast<Pending *>(construct->state[PendingList]);
}

Pending &addPending(gw_construct *construct, void *storage) {
  auto *pending = new (storage) Pending{{}, pendingOf(construct), nullptr, 0, nullptr};
  construct->state[PendingList] = pending;
  return *pending;
}

Pending *pendingResult(const gw_construct *construct, const void *host) {
  Pending *pending = pendingOf(construct);
  while (pending && pending->host != host)
    pending = pending->next;
  return pending;
}

Activity activityOf(const gw_construct *construct) {
  Activity activity{Act::Region, construct->site, static_cast<gw_target>(construct->target)};
  if (contextOf(construct))
    activity = operationOf(construct).activity(Act::Region, nullptr);
  activity.isImplicit = false;
  return activity;
}

/// The event that spans an execution of the directive.
acc_event_t eventOf(const gw_construct *construct, bool isResumed) {
  switch (construct->kind) {
  case GW_DATA: return isResumed ? acc_ev_exit_data_start : acc_ev_enter_data_start;
  case GW_ENTER_DATA: return acc_ev_enter_data_start;
  case GW_EXIT_DATA: return acc_ev_exit_data_start;
  case GW_UPDATE: return acc_ev_update_start;
  default: return isCompute(construct) ? acc_ev_compute_construct_start : acc_ev_none;
  }
}

void chooseQueue(gw_construct *construct, bool isResumed) {
  construct->state[PendingList] = nullptr;
  const std::int64_t number = resolveQueue(construct->async, construct->site);
  Context *context = contextOf(construct);
  if (context) {
    const std::scoped_lock lock(context->mutex);
    context->modules.refresh(construct->site);
    const bool isSynchronous = number == GW_ASYNC_SYNC || settings().synchronous;
    construct->state[CurrentQueue] = &context->queue(number, construct->site);
    construct->state[MustWait] = isSynchronous ? construct : nullptr;
  }
  if (!isTracing())
    return;
  Activity activity = activityOf(construct);
  activity.queue = number;
  if (construct->site)
    trace(activity);
  if (hasTools)
    enterDirective(construct, static_cast<acc_construct_t>(construct->kind),
                   eventOf(construct, isResumed), activity);
}

void applyToData(gw_construct *construct, gw_data *data, std::int64_t count,
                 void (*apply)(const Operation &, std::span<gw_data>), acc_event_t event) {
  // A data directive has this event already.
  std::optional<Announced> announced;
  if (hasTools && (isCompute(construct) || construct->kind == GW_LIBRARY_CALL)) {
    Activity activity = activityOf(construct);
    activity.isImplicit = isCompute(construct);
    announced.emplace(event, activity);
  }
  if (Context *context = contextOf(construct)) {
    const std::scoped_lock lock(context->mutex);
    apply(operationOf(construct), {data, static_cast<std::size_t>(count)});
    return;
  }
  for (gw_data &record : std::span(data, count))
    record.device = record.base;
}

/// If there is none, the host's value is up to date. The caller holds the lock.
char *deviceCopyOf(Context &context, const void *host, std::int64_t bytes) {
  const Mapping *mapping = context.table.find(host);
  if (mapping && static_cast<const char *>(host) + bytes <= mapping->host.end)
    return mapping->translate(host);
  auto *begin = const_cast<char *>(static_cast<const char *>(host));
  context.awaitArrivals({begin, begin + bytes}, nullptr);
  // A CUDA Fortran device scalar, or a part of a device or managed array.
  const Pool::Block *block = context.pool.find(host);
  return block && block->kind != Memory::Pinned ? begin : nullptr;
}

/// For work that the host does in a queue's place, and that may read what the queue copies out.
void awaitAllArrivals(const gw_site *site) {
  Context *context = isCpu(currentTarget()) ? nullptr : startedContext(currentAcceleratorNumber());
  if (!context)
    return;
  const std::scoped_lock lock(context->mutex);
  context->awaitArrivals({nullptr, std::bit_cast<char *>(INT64_MAX)}, site);
}

/// The latest construct, while this thread may owe a wait and has queued nothing else since one.
thread_local std::optional<Operation> chain;

void waitIfBusy(const Operation &operation, std::unique_lock<std::recursive_mutex> &lock) {
  if (!operation.queue.firstPending)
    return;
  lock.unlock();
  operation.context.wait(operation.queue, operation.site);
  lock.lock();
}

void finishOnCpu(const gw_construct *construct) {
  for (Pending *pending = pendingOf(construct); pending;)
    std::free(std::exchange(pending, pending->next));
}

void finishOnAccelerator(const gw_construct *construct) {
  const Operation operation = operationOf(construct);
  Context &context = operation.context;
  std::unique_lock lock(context.mutex);
  chain.reset();
  if (construct->state[MustWait])
    waitIfBusy(operation, lock);
  for (Pending *pending = pendingOf(construct); pending; pending = pending->next) {
    if (pending->scratch)
      context.release(pending->scratch, operation.site);
    // A variable that the kernel left alone is not stored to: it may be a constant.
    else if (std::memcmp(pending->host, pending->value.data(), pending->bytes) != 0)
      std::memcpy(pending->host, pending->value.data(), pending->bytes);
    context.returnResultCell(reinterpret_cast<char *>(pending));
  }
}

/// Whether nothing that the construct's kernels touch can be seen by the host.
bool isUnseen(const gw_construct *construct, std::span<const gw_data> records) {
  for (const Pending *pending = pendingOf(construct); pending; pending = pending->next)
    if (!pending->scratch)
      return false;
  return std::ranges::all_of(records, [&](const gw_data &record) {
    const Mapping *mapping =
        record.base ? findPointee(contextOf(construct)->table, record) : nullptr;
    return !record.base ||
           (mapping && mapping->origin != Origin::MapData && record.device != record.base);
  });
}

} // namespace

void gw_register_image(const gw_image *image) { addImage(*image); }

void gw_unregister_image(const gw_image *image) { removeImage(*image); }

void gw_begin(gw_construct *construct) {
  construct->local |= isRepeatingOnHost;
  construct->target = construct->local ? GW_TARGET_HOST : currentTarget();
  construct->state[CurrentContext] = construct->local ? nullptr : currentContext(construct->site);
  chooseQueue(construct, false);
  if (construct->local && construct->async != GW_ASYNC_SYNC)
    awaitAllArrivals(construct->site);
}

void gw_resume(gw_construct *construct) { chooseQueue(construct, true); }

void gw_end(gw_construct *construct) {
  (contextOf(construct) ? finishOnAccelerator : finishOnCpu)(construct);
  if (hasTools)
    leaveDirective(construct);
}

void gw_begin_late(gw_construct *construct) {
  Context *context = contextOf(construct);
  if (!context || chain)
    return;
  // The host may be about to look at what CUDA calls have put in the stream.
  chain.emplace(operationOf(construct));
  context->check(context->device.wait(chain->queue.stream), chain->site, "waiting for a queue");
}

void gw_end_late(gw_construct *construct, const gw_data *data, std::int64_t count) {
  Context *context = contextOf(construct);
  if (context && chain) {
    const std::scoped_lock lock(context->mutex);
    if (isUnseen(construct, {data, static_cast<std::size_t>(count)}) && context->putOffWait())
      construct->state[MustWait] = nullptr;
  }
  gw_end(construct);
  if (context)
    chain.emplace(operationOf(construct));
}

void gw_settle() {
  if (const std::optional<Operation> last = std::exchange(chain, std::nullopt)) {
    std::unique_lock lock(last->context.mutex);
    waitIfBusy(*last, lock);
  }
}

void gw_wait(gw_construct *construct, std::int64_t device, const std::int64_t *queues,
             std::int64_t count) {
  if (isCpu(currentTarget()))
    return;
  const gw_site *site = construct->site;
  Context &context =
      contextOf(device < 0 ? currentAcceleratorNumber() : static_cast<int>(device), site);
  const bool hostWaits = &context != contextOf(construct) || construct->state[MustWait];
  if (count == 0 && hostWaits) {
    context.waitForAll(site, true);
  } else if (count == 0) {
    const std::scoped_lock lock(context.mutex);
    context.orderAfterAll(operationOf(construct).queue, site);
  }
  for (const std::int64_t number : std::span(queues, count)) {
    std::unique_lock lock(context.mutex);
    Queue *earlier = context.existingQueue(resolveQueue(number, site));
    if (earlier && hostWaits) {
      lock.unlock();
      context.wait(*earlier, site, true);
    } else if (earlier) {
      context.orderAfter(operationOf(construct).queue, *earlier, site);
    }
  }
}

void gw_map(gw_construct *construct, gw_data *data, std::int64_t count) {
  applyToData(construct, data, count, mapData, acc_ev_enter_data_start);
}

void gw_unmap(gw_construct *construct, gw_data *data, std::int64_t count) {
  applyToData(construct, data, count, unmapData, acc_ev_exit_data_start);
}

void gw_enter_data(gw_construct *construct, gw_data *data, std::int64_t count) {
  applyToData(construct, data, count, enterData, acc_ev_enter_data_start);
}

void gw_exit_data(gw_construct *construct, gw_data *data, std::int64_t count) {
  applyToData(construct, data, count, exitData, acc_ev_exit_data_start);
}

void gw_update(gw_construct *construct, gw_data *data, std::int64_t count) {
  applyToData(construct, data, count, updateData, acc_ev_update_start);
}

void gw_extent(gw_construct *construct, const gw_data *data, std::uint64_t *begin,
               std::uint64_t *end) {
  Span extent;
  if (Context *context = contextOf(construct)) {
    const std::scoped_lock lock(context->mutex);
    extent = extentOf(*context, *data);
  }
  *begin = std::bit_cast<std::uint64_t>(extent.begin);
  *end = extent.empty() ? UINT64_MAX : std::bit_cast<std::uint64_t>(extent.end);
}

void *gw_scalar_address(gw_construct *construct, const void *host, std::int64_t bytes) {
  Context *context = contextOf(construct);
  if (!context)
    return nullptr;
  const std::scoped_lock lock(context->mutex);
  return deviceCopyOf(*context, host, bytes);
}

void gw_refuse(gw_construct *construct, const char *text) { fatal(construct->site, text); }

void gw_scratch_value(gw_construct *construct, const void *scratch, std::int64_t bytes,
                      void *value) {
  Context *context = contextOf(construct);
  if (!context) {
    std::memcpy(value, scratch, bytes);
    return;
  }
  const Operation operation = operationOf(construct);
  {
    const std::scoped_lock lock(context->mutex);
    copyToHost(operation, value, scratch, bytes, "a scalar");
  }
  context->wait(operation.queue, operation.site);
}

void gw_member_value(gw_construct *construct, const void *address, std::int64_t bytes,
                     void *value) {
  constexpr std::uintptr_t firstMappedAddress = 65536;
  Context *context = contextOf(construct);
  if (reinterpret_cast<std::uintptr_t>(address) < firstMappedAddress)
    std::memset(value, 0, bytes);
  else if (context && context->kindOf(address) != Memory::Host)
    gw_scratch_value(construct, address, bytes, value);
  else
    gw_scalar_value(construct, address, bytes, value);
}

void gw_scalar_value(gw_construct *construct, const void *host, std::int64_t bytes, void *value) {
  if (Context *context = contextOf(construct)) {
    const Operation operation = operationOf(construct);
    if (const void *device = gw_scalar_address(construct, host, bytes)) {
      gw_scratch_value(construct, device, bytes, value);
      return;
    }
    if (const Pending *result = pendingResult(construct, host)) {
      context->wait(operation.queue, operation.site);
      host = result->value.data();
    }
  }
  std::memmove(value, host, bytes);
}

void *gw_scalar_result(gw_construct *construct, void *host, std::int64_t bytes) {
  Context *context = contextOf(construct);
  if (!context || !host)
    return host;
  const std::scoped_lock lock(context->mutex);
  if (char *device = deviceCopyOf(*context, host, bytes))
    return device;
  Pending *result = pendingResult(construct, host);
  if (!result) {
    result = &addPending(construct, context->takeResultCell(construct->site));
    result->host = host;
    result->bytes = bytes;
    std::memcpy(result->value.data(), host, bytes);
    construct->state[MustWait] = construct;
    if (auto *begin = static_cast<char *>(host); currentComparison)
      currentComparison->addResult({begin, begin + bytes}, result->value.data());
  }
  return result->value.data();
}

void *gw_scratch(gw_construct *construct, const void *initial, std::int64_t bytes) {
  const std::size_t size = std::max<std::int64_t>(bytes, 0);
  Context *context = contextOf(construct);
  if (!context) {
    void *scratch =
        &addPending(construct, allocateOnCpu(sizeof(Pending) + size, construct->site)) + 1;
    return initial ? std::memcpy(scratch, initial, size) : scratch;
  }
  const std::scoped_lock lock(context->mutex);
  const Operation operation = operationOf(construct);
  const char *name = "a private or temporary variable";
  char *scratch = context->allocate(size, 0, name, &operation.queue, operation.site);
  addPending(construct, context->takeResultCell(operation.site)).scratch = scratch;
  if (initial && size > 0)
    copyToDevice(operation, scratch, initial, size, name);
  return scratch;
}

void gw_launch(gw_construct *construct, gw_kernel *kernel, const gw_shape *shape,
               void *parameters) {
  if (Context *context = contextOf(construct)) {
    const std::scoped_lock lock(context->mutex);
    launchShaped(operationOf(construct), *kernel, *shape, parameters);
  } else {
    launchOnCpu(static_cast<gw_target>(construct->target), *kernel, *shape, parameters);
  }
}

void gw_called_on_host(const gw_site *routine) {
  fatal(routine, format("'%s' has only device code, and was called on the host; run on an NVIDIA "
                        "device, or give it attributes(host,device)",
                        routine->function));
}
