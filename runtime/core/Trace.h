// What the runtime tells about its work: NOTIFY and DEBUG lines, the TIME table and the timeline.
#pragma once

#include "runtime/core/Device.h"
#include "runtime/core/Settings.h"

#include <chrono>

namespace gangway::runtime {

enum class Act : std::uint8_t { Launch, Upload, Download, Copy, Allocate, Release, Wait, Region };

struct Activity {
  Act act;
  const gw_site *site = nullptr;
  gw_target target = GW_TARGET_HOST;
  Device *device = nullptr; ///< Null on the CPU targets.
  Stream stream = nullptr;
  const char *name = nullptr; ///< Of the variable or the kernel.
  std::size_t bytes = 0;
  const void *address = nullptr; ///< On the device.
  const Grid *grid = nullptr;
};

inline bool isTracing() {
  const Settings &chosen = settings();
  return chosen.notify || chosen.time || !chosen.traceFile.empty();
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
    if (isTimed)
      end();
  }

private:
  void begin();
  void end();

  Activity activity;
  bool isTimed = false;
  std::chrono::steady_clock::time_point start;
};

/// Reports an activity that takes no time.
inline void trace(const Activity &activity) { const Traced traced(activity); }

/// Prints a line under DEBUG.
void debug(const std::string &text);

} // namespace gangway::runtime
