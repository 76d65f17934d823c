#include "runtime/emulator/Streams.h"

namespace gangway::runtime::emulator {
namespace {

/// Like a card's, a stream holds only so much.
constexpr std::size_t mostWaiting = 1024;

} // namespace

std::map<Event, std::shared_ptr<Streams::Mark>> &Streams::events() {
  static auto &all = *new std::map<Event, std::shared_ptr<Mark>>;
  return all;
}

std::map<Stream, Streams *> &Streams::owners() {
  static auto &all = *new std::map<Stream, Streams *>;
  return all;
}

Streams &Streams::ownerOf(Stream stream) {
  const auto found = owners().find(stream);
  return found == owners().end() ? *this : *found->second;
}

void Streams::runUpTo(Line &line, std::uint64_t position) {
  // After a fault, exit handlers run on top of the kernel that made it.
  while (line.added - line.work.size() < position && !isEnding()) {
    const std::function<void()> next = std::move(line.work.front());
    line.work.pop_front();
    next();
  }
}

std::shared_ptr<Streams::Line> Streams::enter(Stream stream) {
  const auto found = streams.find(stream);
  if (found == streams.end())
    return nullptr;
  if (found->second->isBlocking)
    for (const auto &[other, line] : streams)
      if (line->isBlocking && (other == nullptr) != (stream == nullptr))
        runUpTo(*line, line->added);
  return found->second;
}

Stream Streams::create(bool blocking) {
  const auto line = std::make_shared<Line>();
  line->isBlocking = blocking;
  streams[line.get()] = line;
  owners()[line.get()] = this;
  return line.get();
}

Status Streams::destroy(Stream stream) {
  const Status status = stream ? finish(stream) : Status::InvalidHandle;
  if (!failed(status)) {
    streams.erase(stream);
    owners().erase(stream);
  }
  return status;
}

Status Streams::add(Stream stream, std::function<void()> work) {
  const std::shared_ptr<Line> line = enter(stream);
  if (!line)
    return Status::InvalidHandle;
  if (line->work.size() == mostWaiting)
    runUpTo(*line, line->added);
  line->work.push_back(std::move(work));
  ++line->added;
  return Status::Success;
}

Status Streams::finish(Stream stream) {
  const std::shared_ptr<Line> line = enter(stream);
  if (!line)
    return Status::InvalidHandle;
  runUpTo(*line, line->added);
  return Status::Success;
}

void Streams::finishAll() {
  for (const auto &[stream, line] : streams)
    runUpTo(*line, line->added);
}

Event Streams::createEvent(bool timed) {
  const auto mark = std::make_shared<Mark>();
  mark->owner = this;
  mark->isTimed = timed;
  events()[mark.get()] = mark;
  return mark.get();
}

Status Streams::destroyEvent(Event event) {
  return events().erase(event) ? Status::Success : Status::InvalidHandle;
}

Status Streams::record(Event event, Stream stream) {
  if (!events().contains(event) || events()[event]->owner != this)
    return Status::InvalidHandle;
  const std::shared_ptr<Mark> mark = events()[event];
  Status status = reach(event);
  if (!failed(status))
    status = add(stream, [mark] { mark->time = std::chrono::steady_clock::now(); });
  if (failed(status))
    return status;
  mark->line = streams[stream];
  mark->position = mark->line->added;
  // A time must not include the host's work between this call and the wait.
  return mark->isTimed ? reach(event) : status;
}

Status Streams::reach(Event event) {
  const auto found = events().find(event);
  if (found == events().end())
    return Status::InvalidHandle;
  if (const Mark &mark = *found->second; mark.line)
    runUpTo(*mark.line, mark.position);
  return Status::Success;
}

Status Streams::elapsed(Event start, Event end, float &milliseconds) {
  for (Event event : {start, end})
    if (failed(reach(event)) || !events()[event]->isTimed || !events()[event]->line)
      return Status::InvalidHandle;
  milliseconds =
      std::chrono::duration<float, std::milli>(events()[end]->time - events()[start]->time).count();
  return Status::Success;
}

} // namespace gangway::runtime::emulator
