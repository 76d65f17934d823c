// The runtime's own part of a gw_construct, and a construct for a library call to run in.
#pragma once

#include "runtime/core/Devices.h"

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

/// Lasts from gw_begin to gw_end.
class Execution {
public:
  explicit Execution(std::int64_t async) : construct{nullptr, async, 0, 0, {}, GW_LIBRARY_CALL} {
    gw_begin(&construct);
  }
  /// On a device that need not be the current one.
  Execution(std::int64_t async, Context &context)
      : construct{nullptr, async, 0, context.device.target, {&context}, GW_LIBRARY_CALL} {
    gw_resume(&construct);
  }
  Execution(const Execution &) = delete;
  Execution &operator=(const Execution &) = delete;
  ~Execution() { gw_end(&construct); }

  gw_construct construct;
};

} // namespace gangway::runtime
