// The streams of one emulated device, and the events of all. As on cards, the streams and events of
// one device can be waited for from any. The caller holds the machine's lock.
#pragma once

#include "runtime/base/Device.h"

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <memory>

namespace gangway::runtime::emulator {

class Streams {
public:
  Streams() { streams[nullptr] = std::make_shared<Line>(); }

  /// Those of the device that has `stream`: these, for the null stream or an unknown one.
  Streams &ownerOf(Stream stream);

  Stream create(bool blocking);
  Status destroy(Stream stream);
  /// Keeps `work` until something depends on it.
  Status add(Stream stream, std::function<void()> work);
  /// Does all that the stream holds, and all that it must follow.
  Status finish(Stream stream);
  void finishAll();

  Event createEvent(bool timed);
  static Status destroyEvent(Event event);
  Status record(Event event, Stream stream);
  /// Does the work before the event's last record.
  static Status reach(Event event);
  static Status elapsed(Event start, Event end, float &milliseconds);

private:
  struct Line {
    bool isBlocking = true;
    std::deque<std::function<void()>> work;
    std::uint64_t added = 0;
  };
  struct Mark {
    const Streams *owner = nullptr;
    bool isTimed = true;
    std::shared_ptr<Line> line; ///< Null until it is recorded.
    std::uint64_t position = 0;
    std::chrono::steady_clock::time_point time;
  };

  static void runUpTo(Line &line, std::uint64_t position);
  /// Does the work of the streams that `stream` waits for implicitly, and returns its line.
  std::shared_ptr<Line> enter(Stream stream);

  std::map<Stream, std::shared_ptr<Line>> streams;
  static std::map<Event, std::shared_ptr<Mark>> &events();
  static std::map<Stream, Streams *> &owners();
};

} // namespace gangway::runtime::emulator
