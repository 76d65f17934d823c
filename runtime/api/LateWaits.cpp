// The waits that constructs leave to later ones. See abi/gangway_abi.h.
#include "abi/gangway_abi.h"
#include "runtime/api/Execution.h"
#include "runtime/core/Pieces.h"

#include <utility>

using namespace gangway::runtime;

namespace {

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

void gw_begin_late(gw_construct *construct) {
  Context *context = contextOf(construct);
  if (!context || lateWait)
    return;
  // The host may be about to look at what CUDA calls have put in the stream. Asking is quicker than
  // waiting for an idle stream.
  lateWait.emplace(operationOf(construct));
  if (failed(context->device.query(lateWait->queue.stream)))
    context->check(context->device.wait(lateWait->queue.stream), lateWait->site,
                   "waiting for a queue");
}

void gw_end_late(gw_construct *construct, const gw_data *data, std::int64_t count) {
  Context *context = contextOf(construct);
  if (context && lateWait) {
    const std::scoped_lock lock(context->mutex);
    if (isUnseen(construct, {data, static_cast<std::size_t>(count)}) && context->putOffWait())
      construct->state[MustWait] = nullptr;
  }
  gw_end(construct);
  if (context)
    lateWait.emplace(operationOf(construct));
}

void gw_settle() {
  if (const std::optional<Operation> last = std::exchange(lateWait, std::nullopt)) {
    std::unique_lock lock(last->context.mutex);
    waitIfBusy(*last, lock);
  }
}
