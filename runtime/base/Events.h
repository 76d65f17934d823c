// Tells tools of the runtime's work, as the events of acc_callback.h.
//
// Each thread has a stack of the directives that it is executing. The top one is the parent of an
// event; with none, a library routine is.
#pragma once

#include "runtime/base/Activity.h"
#include "runtime/base/Tools.h"

namespace gangway::runtime {

/// Reports one event. `toolInfo` passes from a start to its end.
void announce(acc_event_t event, const Activity &activity, void *&toolInfo);

/// Reports an event that has no end.
inline void announce(acc_event_t event, const Activity &activity) {
  if (void *toolInfo = nullptr; hasTools)
    announce(event, activity, toolInfo);
}

void announceError(acc_error_t code, const gw_site *site, const char *message, Status status);

/// The end that matches a start.
constexpr acc_event_t endOf(acc_event_t start) { return static_cast<acc_event_t>(start + 1); }

/// Reports a start, unless it is acc_ev_none, and its end when this is destroyed.
class Announced {
public:
  Announced(acc_event_t start, const Activity &activity)
      : start(hasTools ? start : acc_ev_none), activity(activity) {
    if (this->start)
      announce(start, activity, toolInfo);
  }
  Announced(const Announced &) = delete;
  Announced &operator=(const Announced &) = delete;
  ~Announced() {
    if (start)
      announce(endOf(start), activity, toolInfo);
  }

private:
  acc_event_t start;
  Activity activity;
  void *toolInfo = nullptr;
};

/// Pushes a directive, and reports `start` unless it is acc_ev_none. `key` finds it again.
void enterDirective(const void *key, acc_construct_t kind, acc_event_t start,
                    const Activity &activity);
/// Reports the end, and pops. It does nothing if the tools came after the directive began.
void leaveDirective(const void *key);

} // namespace gangway::runtime
