#include "runtime/core/Comparison.h"

#include "runtime/core/Pieces.h"
#include "runtime/core/Transfer.h"
#include "runtime/core/UnifiedMemory.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>
#include <set>

namespace gangway::runtime {
namespace {

constexpr std::size_t wordBytes = sizeof unwrittenWord;

/// Calls `visit(offset, bytes)` for each word, the last of which may be short.
template <typename Visit>
void forEachWord(std::size_t bytes, Visit visit) {
  for (std::size_t at = 0; at < bytes; at += wordBytes)
    visit(at, std::min(wordBytes, bytes - at));
}

bool differ(const char *first, const char *second, std::size_t at, std::size_t bytes) {
  return std::memcmp(first + at, second + at, bytes) != 0;
}

bool isFirstRefusal(const gw_site *site) {
  static std::mutex mutex;
  static auto &warned = *new std::set<const gw_site *>;
  const std::scoped_lock lock(mutex);
  return warned.insert(site).second;
}

} // namespace

Comparison::Comparison(const Operation &operation, std::span<const gw_data> records,
                       std::span<const gw_variable> variables)
    : operation(operation), variables(variables.begin(), variables.end()) {
  operation.context.waitForAll(operation.site);
  for (const gw_variable &variable : variables)
    addPointee(variable.base, variable.name);
  for (const gw_data &record : records) {
    if (!record.base)
      continue;
    std::vector<Piece> pieces;
    split(const_cast<gw_data &>(record), pieces);
    for (const Piece &piece : pieces)
      for (const Mapping &mapping : operation.context.table.overlapping(piece.section.span()))
        addMapping(mapping);
  }
}

void Comparison::refuse(std::string reason) {
  if (refusal.empty())
    refusal = std::move(reason);
}

void Comparison::addPointee(const void *pointer, const char *name) {
  if (!pointer)
    return;
  if (const Memory kind = operation.context.kindOf(pointer);
      kind == Memory::Device || kind == Memory::Managed)
    refuse(format("'%s' has no copy on the host", name));
  else if (const Mapping *mapping = operation.context.table.findPointee(pointer))
    addMapping(*mapping);
}

void Comparison::addMapping(const Mapping &mapping) {
  if (std::ranges::count(items, &mapping, &Item::mapping) > 0)
    return;
  // Their writes would pass for the construct's, and be undone.
  if (isSharedWithThreads(mapping)) {
    refuse(format("other threads may change '%s' meanwhile", mapping.name));
    return;
  }
  Item item{mapping.host, mapping.name, &mapping, mapping.device};
  item.before = readDevice(item);
  items.push_back(std::move(item));
  const auto &attachments = operation.context.table.attachments;
  for (auto each = attachments.lower_bound(mapping.host.begin);
       each != attachments.end() && each->first < mapping.host.end; ++each) {
    const void *pointer = nullptr;
    std::memcpy(static_cast<void *>(&pointer), each->first, sizeof pointer);
    addPointee(pointer, mapping.name);
  }
  for (const HeldPointer &pointer : mapping.pointers)
    if (pointer.isTranslated())
      addPointee(pointer.target, mapping.name);
}

void Comparison::addKernel(const gw_kernel &kernel, const Modules::Kernel &loaded) {
  if (!kernel.run)
    refuse("it has code that only a device can run");
  if (loaded.record->flags & (GW_KERNEL_PRINTS | GW_KERNEL_ALLOCATES))
    refuse("it prints or allocates, which would be done twice");
  for (const std::int64_t index : std::span(loaded.record->globals, loaded.record->global_count)) {
    const gw_image_global &global = loaded.image->globals[index];
    auto *begin = static_cast<char *>(global.host);
    const Span host{begin, begin + global.bytes};
    if (global.flags & GW_GLOBAL_POINTER)
      addPointee(*static_cast<void **>(global.host), global.name);
    auto mappings = operation.context.table.overlapping(host);
    for (const Mapping &mapping : mappings)
      addMapping(mapping);
    if (mappings.empty() && (global.flags & GW_GLOBAL_WRITTEN) &&
        std::ranges::none_of(items, [&](const Item &each) { return each.host.begin == begin; }))
      items.push_back({host, global.name, nullptr, nullptr, {host.begin, host.end}});
  }
}

void Comparison::addResult(Span host, char *cell) {
  items.push_back({host, "a scalar", nullptr, cell, {host.begin, host.end}});
}

std::vector<char> Comparison::readDevice(const Item &item) const {
  if (item.mapping)
    return readAsOnHost(operation, *item.mapping, item.host, item.name);
  const char *source = item.device ? item.device : item.host.begin;
  return {source, source + item.host.bytes()};
}

void Comparison::refuseDeviceAddresses(const Item &item, const std::vector<char> &bytes) {
  // Linux puts a driver's memory, and the emulator's, at the top of the address space.
  constexpr std::uintptr_t highAddresses = 7;
  const std::size_t first = -std::bit_cast<std::uintptr_t>(item.host.begin) % sizeof(void *);
  for (std::size_t at = first; at + sizeof(void *) <= bytes.size() && refusal.empty();
       at += sizeof(void *)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    const void *address = std::bit_cast<void *>(word);
    if (word >> 44 == highAddresses && operation.context.kindOf(address) == Memory::Device &&
        operation.context.device.wasAllocated(address))
      refuse(format("'%s' holds a device address that is not attached", item.name));
  }
}

void Comparison::chooseStart(Item &item) {
  item.start = item.before;
  if (!item.mapping || item.mapping->agreed.empty())
    return;
  forEachWord(item.host.bytes(), [&](std::size_t at, std::size_t bytes) {
    const bool isNewer = differ(item.saved.data(), item.mapping->agreed.data(), at, bytes);
    const bool isUnwritten = std::memcmp(&item.before[at], &unwrittenWord, bytes) == 0;
    if (isNewer && !isUnwritten && differ(item.saved.data(), item.before.data(), at, bytes))
      staleName = item.name;
    if (isNewer || (isUnwritten && bytes == wordBytes))
      std::memcpy(&item.start[at], &item.saved[at], bytes);
  });
}

bool Comparison::prepareHost() {
  operation.context.waitForAll(operation.site);
  for (Item &item : items) {
    item.after = readDevice(item);
    item.saved.assign(item.host.begin, item.host.end);
    chooseStart(item);
    refuseDeviceAddresses(item, item.before);
    refuseDeviceAddresses(item, item.after);
  }
  if (!refusal.empty()) {
    if (isFirstRefusal(operation.site))
      std::fputs(
          note(operation.site, "this region is not compared with the host, because " + refusal)
              .c_str(),
          stderr);
    for (Item &item : items) {
      item.start = item.saved;
      settle(item);
    }
    return false;
  }
  // The rest is left alone, since it may be constant.
  for (const Item &item : items)
    for (std::size_t at = 0; at < item.start.size(); ++at)
      if (item.start[at] != item.saved[at])
        item.host.begin[at] = item.start[at];
  return true;
}

/// Gives the host its own bytes again, and counts what either side wrote as newest on the device.
void Comparison::settle(const Item &item) const {
  // Beyond its variable, an upper bound holds bytes that others may have changed meanwhile.
  const bool isBound = item.mapping && item.mapping->isUpperBound;
  forEachWord(item.host.bytes(), [&](std::size_t at, std::size_t bytes) {
    const bool byDevice = differ(item.before.data(), item.after.data(), at, bytes);
    const bool byHost = !isBound && differ(item.start.data(), item.host.begin, at, bytes);
    if ((byDevice || byHost) && item.mapping && !item.mapping->agreed.empty())
      std::memcpy(&item.mapping->agreed[at], &item.saved[at], bytes);
    if ((byDevice || byHost || differ(item.start.data(), item.saved.data(), at, bytes)) &&
        differ(item.saved.data(), item.host.begin, at, bytes))
      std::memcpy(item.host.begin + at, &item.saved[at], bytes);
  });
}

void Comparison::finish() {
  Differences differences(variables);
  for (const Item &item : items)
    differences.add({item.host, item.name, item.mapping ? item.mapping->base : item.host.begin,
                     item.before.data(), item.after.data(),
                     item.mapping && item.mapping->isUpperBound ? nullptr : item.start.data()});
  for (const Item &item : items)
    settle(item);
  differences.report(operation.site, staleName);
}

void markUnwritten(const Operation &operation, char *device, std::size_t bytes) {
  Context &context = operation.context;
  context.markBusy(operation.queue);
  context.check(context.device.fill(device, &unwrittenWord, wordBytes, bytes / wordBytes,
                                    operation.queue.stream),
                operation.site, "marking memory as unwritten");
  context.wait(operation.queue, operation.site);
}

void markAgreed(const Operation &operation, const Mapping &mapping, const Section &section) {
  if (mapping.agreed.empty())
    return;
  operation.context.wait(operation.queue, operation.site);
  section.forEachRuns([&](const Runs &runs) {
    for (std::size_t row = 0; row < runs.rows; ++row) {
      const char *host = runs.begin + (row * runs.pitch);
      std::memcpy(&mapping.agreed[host - mapping.host.begin], host, runs.width);
    }
  });
}

} // namespace gangway::runtime
