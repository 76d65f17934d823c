// What the runtime tells about its work: NOTIFY and DEBUG lines, the TIME table, the timeline, and
// the events of tools.
#pragma once

#include "runtime/base/Events.h"
#include "runtime/base/Settings.h"

#include <chrono>

namespace gangway::runtime {

inline bool isTracing() {
  const Settings &chosen = settings();
  return hasTools || chosen.notify || chosen.time || !chosen.traceFile.empty();
}

/// Reports an activity, which lasts as long as this object. Timing it waits for its stream.
class Traced {
public:
  explicit Traced(const Activity &activity) : activity(activity) {
    if (isTracing())
      begin();
  }
  Traced(const Traced &) = delete;
  Traced &operator=(const Traced &) = delete;
  ~Traced() {
    if (hasBegun)
      end();
  }

private:
  void begin();
  void end();

  Activity activity;
  bool hasBegun = false;
  acc_event_t event = acc_ev_none; ///< The start that tools were told of.
  void *toolInfo = nullptr;
  std::chrono::steady_clock::time_point start;
};

/// Reports an activity that takes no time.
inline void trace(const Activity &activity) { const Traced traced(activity); }

/// Prints a line under DEBUG.
void debug(const std::string &text);

} // namespace gangway::runtime
