#include "runtime/core/UnifiedMemory.h"

#include <algorithm>
#include <utility>

extern "C" [[gnu::weak]] int omp_in_parallel();

namespace gangway::runtime {
namespace {

std::mutex turn;
thread_local bool hasTurn = false;

} // namespace

void takeTurnToCopy(Context &context, std::span<const gw_data> records) {
  std::unique_lock lock(context.mutex);
  if (hasTurn || std::ranges::all_of(records, [&](const gw_data &record) {
        return !record.base || context.kindOf(record.base) != Memory::Host;
      }))
    return;
  lock.unlock();
  turn.lock();
  hasTurn = true;
}

void endTurnToCopy() {
  if (std::exchange(hasTurn, false))
    turn.unlock();
}

bool isSharedWithThreads(const Mapping &mapping) {
  return isMemoryUnified && mapping.isTransient && omp_in_parallel && omp_in_parallel();
}

void refuseLastingCopies(const Operation &operation, std::span<const gw_data> records) {
  for (const gw_data &record : records)
    if ((record.flags & GW_OPENMP) && record.action != GW_USE_DEVICE &&
        record.device != record.base)
      fatal(operation.site,
            format("this directive gives '%s' a copy on the device, though another file requires "
                   "unified shared memory; give this file that 'requires' directive too",
                   record.name));
}

} // namespace gangway::runtime
