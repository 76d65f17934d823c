// The runtime's own part of a gw_construct, and a construct for a library call to run in.
#pragma once

#include "runtime/core/Devices.h"
#include "runtime/core/Section.h"

namespace gangway::runtime {

/// Indices of gw_construct::state.
enum StateIndex : std::uint8_t { CurrentContext, CurrentQueue, PendingList, MustWait };

/// Set while a compared construct runs a second time.
inline thread_local bool isRepeatingOnHost = false;

/// Null on the CPU targets.
inline Context *contextOf(const gw_construct *construct) {
  return static_cast<Context *>(construct->state[CurrentContext]);
}

inline bool isCompute(const gw_construct *construct) {
  return construct->kind == GW_PARALLEL || construct->kind == GW_KERNELS ||
         construct->kind == GW_SERIAL;
}

/// The construct has a context.
inline Operation operationOf(const gw_construct *construct) {
  return {*contextOf(construct), *static_cast<Queue *>(construct->state[CurrentQueue]),
          construct->site, isCompute(construct)};
}

/// Something that gw_end must finish: a scalar result or a piece of scratch. On an accelerator it
/// lives in a result cell, and on the CPU it heads the scratch itself.
struct alignas(64) Pending {
  std::array<char, 16> value;
  Pending *next;
  void *host;
  std::size_t bytes;
  char *scratch;
};

inline Pending *pendingOf(const gw_construct *construct) {
  return static_cast<Pending *>(construct->state[PendingList]);
}

inline void waitIfBusy(const Operation &operation, std::unique_lock<std::recursive_mutex> &lock) {
  if (!operation.queue.firstPending)
    return;
  lock.unlock();
  operation.context.wait(operation.queue, operation.site);
  lock.lock();
}

/// Whether all its elements are on the current device. If it has none, whether its first byte is.
bool isPresent(const Section &section);

/// Lasts from gw_begin to gw_end.
class Execution {
public:
  explicit Execution(std::int64_t async) : construct{nullptr, async, 0, 0, {}, GW_LIBRARY_CALL, 0} {
    gw_begin(&construct);
  }
  /// On a device that need not be the current one.
  Execution(std::int64_t async, Context &context)
      : construct{nullptr, async, 0, context.device.target, {&context}, GW_LIBRARY_CALL, 0} {
    gw_resume(&construct);
  }
  Execution(const Execution &) = delete;
  Execution &operator=(const Execution &) = delete;
  ~Execution() { gw_end(&construct); }

  gw_construct construct;
};

} // namespace gangway::runtime
