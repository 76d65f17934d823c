#include "runtime/core/Transfer.h"

#include "runtime/core/Comparison.h"
#include "runtime/core/Trace.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gangway::runtime {
namespace {

/// Device code may rely on whatever alignment the host's data has, up to the widest access.
constexpr std::size_t keptAlignment = 16;

/// Scalars, descriptors and small structures arrive at once, since compiled code reads them.
constexpr std::size_t leastLaterBytes = std::size_t{32} << 10;

Activity activityOf(const Operation &operation, Act act, const char *name, std::size_t bytes,
                    const void *host, const void *device) {
  Activity activity = operation.activity(act, name);
  activity.bytes = bytes;
  activity.host = host;
  activity.address = device;
  return activity;
}

void copy(const Operation &operation, Act act, void *to, const void *from, const Rows &rows,
          const char *name) {
  Context &context = operation.context;
  auto *host = static_cast<char *>(act == Act::Upload ? const_cast<void *>(from) : to);
  context.awaitArrivals(Runs{host, rows.width, rows.rows, rows.toPitch}.span(), operation.site);
  context.markBusy(operation.queue);
  const Traced traced(activityOf(operation, act, name, rows.width * rows.rows, host,
                                 act == Act::Upload ? to : from));
  Stream stream = operation.queue.stream;
  const Status status = rows.rows == 1 ? context.device.copy(to, from, rows.width, stream)
                                       : context.device.copyRows(to, from, rows, stream);
  if (failed(status))
    context.check(
        status, operation.site,
        format("copying '%s' %s the device", name, act == Act::Upload ? "to" : "from").c_str());
}

/// Calls `visit(part, bytes)` for each part of `span` that is in an attached pointer, with the
/// bytes that the device has there.
template <typename Visit>
void forEachAttached(PresentTable &table, Span span, Visit visit) {
  auto entry = table.attachments.lower_bound(span.begin);
  if (entry != table.attachments.begin())
    --entry;
  for (; entry != table.attachments.end() && entry->first < span.end; ++entry) {
    const Span slot{entry->first, entry->first + entry->second.bytes.size()};
    if (!slot.overlaps(span))
      continue;
    const Span part{std::max(slot.begin, span.begin), std::min(slot.end, span.end)};
    visit(part, entry->second.bytes.data() + (part.begin - slot.begin));
  }
}

bool hasAttached(PresentTable &table, Span span) {
  bool found = false;
  forEachAttached(table, span, [&](Span, const char *) { found = true; });
  return found;
}

void uploadAround(const Operation &operation, const Mapping &mapping, Span span, const char *name) {
  std::vector<char> bytes(span.begin, span.end);
  forEachAttached(operation.context.table, span, [&](Span part, const char *attached) {
    std::memcpy(&bytes[part.begin - span.begin], attached, part.bytes());
  });
  copyToDevice(operation, mapping.translate(span.begin), bytes.data(), bytes.size(), name);
}

void downloadAround(const Operation &operation, const Mapping &mapping, Span span,
                    const char *name) {
  std::ranges::copy(readAsOnHost(operation, mapping, span, name), span.begin);
}

void transfer(const Operation &operation, Act act, const Mapping &mapping, const Section &section,
              const char *name) {
  section.forEachRuns([&](const Runs &runs) {
    char *device = mapping.translate(runs.begin);
    const Rows rows{runs.width, runs.rows, runs.pitch, runs.pitch};
    if (!hasAttached(operation.context.table, runs.span())) {
      const bool isUpload = act == Act::Upload;
      copy(operation, act, isUpload ? device : runs.begin, isUpload ? runs.begin : device, rows,
           name);
      return;
    }
    operation.context.awaitArrivals(runs.span(), operation.site);
    for (std::size_t row = 0; row < runs.rows; ++row) {
      char *begin = runs.begin + (row * runs.pitch);
      (act == Act::Upload ? uploadAround : downloadAround)(operation, mapping,
                                                           {begin, begin + runs.width}, name);
    }
  });
  markAgreed(operation, mapping, section);
}

} // namespace

Mapping &addMapping(const Operation &operation, Mapping mapping) {
  const Activity activity = activityOf(operation, Act::Allocate, mapping.name, mapping.host.bytes(),
                                       mapping.host.begin, mapping.device);
  Mapping &added = operation.context.table.insert(std::move(mapping));
  trace(activity);
  announce(acc_ev_create, activity);
  return added;
}

Mapping &createMapping(const Operation &operation, Span host, char *base, const char *name,
                       const Queue *user) {
  Context &context = operation.context;
  const std::size_t skip = std::bit_cast<std::uintptr_t>(host.begin) % keptAlignment;
  char *block = context.allocate(host.bytes(), skip, name, user, operation.site);
  Mapping &mapping = addMapping(operation, {host, block + skip, block, base, name, operation.site});
  if (context.modules.kernelFlags() & GW_KERNEL_COMPARED)
    prepareForComparison(operation, mapping);
  if (context.modules.kernelFlags() & GW_KERNEL_CHECKED)
    context.device.describeCopy(mapping);
  return mapping;
}

void removeMapping(const Operation &operation, Mapping &mapping) {
  for (Snapshot &snapshot : mapping.snapshots)
    downloadChanges(operation, snapshot.host, mapping.translate(snapshot.host), snapshot.bytes,
                    mapping.name);
  const Activity activity = activityOf(operation, Act::Release, mapping.name, mapping.host.bytes(),
                                       mapping.host.begin, mapping.device);
  trace(activity);
  announce(acc_ev_delete, activity);
  if (mapping.block)
    operation.context.release(mapping.block, operation.site);
  operation.context.table.erase(mapping, operation.site);
}

void copyToDevice(const Operation &operation, void *to, const void *from, std::size_t bytes,
                  const char *name) {
  copy(operation, Act::Upload, to, from, {bytes, 1, bytes, bytes}, name);
}

void copyToHost(const Operation &operation, void *to, const void *from, std::size_t bytes,
                const char *name) {
  copy(operation, Act::Download, to, from, {bytes, 1, bytes, bytes}, name);
}

void zeroOnDevice(const Operation &operation, void *to, std::size_t bytes) {
  Context &context = operation.context;
  const char zero = 0;
  context.markBusy(operation.queue);
  context.check(context.device.fill(to, &zero, 1, bytes, operation.queue.stream), operation.site,
                "clearing memory");
}

void upload(const Operation &operation, const Mapping &mapping, const Section &section,
            const char *name) {
  transfer(operation, Act::Upload, mapping, section, name);
}

void download(const Operation &operation, const Mapping &mapping, const Section &section,
              const char *name) {
  transfer(operation, Act::Download, mapping, section, name);
}

void downloadLater(const Operation &operation, const Mapping &mapping, const Section &section,
                   const char *name) {
  Context &context = operation.context;
  const Span host = section.span();
  if (!operation.queue.stream || host.bytes() < leastLaterBytes || !section.isContiguous() ||
      hasAttached(context.table, host) || !mapping.agreed.empty()) {
    download(operation, mapping, section, name);
    return;
  }
  const char *device = mapping.translate(host.begin);
  context.markBusy(operation.queue);
  const Traced traced(activityOf(operation, Act::Download, name, host.bytes(), host.begin, device));
  context.check(
      context.device.downloadLater(host.begin, device, host.bytes(), operation.queue.stream),
      operation.site, "copying from the device");
  context.markArriving(operation.queue, host);
}

std::vector<char> readAsOnHost(const Operation &operation, const Mapping &mapping, Span span,
                               const char *name) {
  std::vector<char> bytes(span.bytes());
  copyToHost(operation, bytes.data(), mapping.translate(span.begin), bytes.size(), name);
  operation.context.wait(operation.queue, operation.site);
  forEachAttached(operation.context.table, span, [&](Span part, const char *) {
    std::memcpy(&bytes[part.begin - span.begin], part.begin, part.bytes());
  });
  return bytes;
}

void downloadChanges(const Operation &operation, char *host, const char *device,
                     std::vector<char> &known, const char *name) {
  std::vector<char> now(known.size());
  operation.context.awaitArrivals({host, host + now.size()}, operation.site);
  copyToHost(operation, now.data(), device, now.size(), name);
  operation.context.wait(operation.queue, operation.site);
  forEachAttached(operation.context.table, {host, host + now.size()}, [&](Span part, const char *) {
    std::memcpy(&now[part.begin - host], &known[part.begin - host], part.bytes());
  });
  for (std::size_t i = 0; i < now.size(); ++i)
    if (now[i] != known[i])
      host[i] = now[i];
  known = std::move(now);
}

bool attach(const Operation &operation, Span slot, const char *target, const char *name) {
  PresentTable &table = operation.context.table;
  const Mapping *parent = table.find(slot.begin);
  if (!parent || !parent->host.contains(slot))
    return false;
  Attachment &attachment = table.attachments[slot.begin];
  const std::string_view head(reinterpret_cast<const char *>(&target), sizeof target);
  const std::string_view rest(slot.begin + sizeof target, slot.end);
  const bool hasSameTarget = attachment.bytes.starts_with(head);
  attachment.count = hasSameTarget ? attachment.count + 1 : 1;
  if (!hasSameTarget || std::string_view(attachment.bytes).substr(head.size()) != rest) {
    attachment.bytes.assign(head).append(rest);
    copyToDevice(operation, parent->translate(slot.begin), attachment.bytes.data(), slot.bytes(),
                 name);
  }
  return true;
}

void detach(const Operation &operation, char *slot, bool finalize, const char *name) {
  PresentTable &table = operation.context.table;
  const auto found = table.attachments.find(slot);
  if (found == table.attachments.end() || (--found->second.count > 0 && !finalize))
    return;
  const std::string value(slot, found->second.bytes.size());
  table.attachments.erase(found);
  copyToDevice(operation, table.find(slot)->translate(slot), value.data(), value.size(), name);
}

} // namespace gangway::runtime
