#include "runtime/core/PresentTable.h"

#include "runtime/base/Status.h"

#include <algorithm>

namespace gangway::runtime {
namespace {

constexpr std::size_t rememberedRemovals = 256;

} // namespace

Mapping &PresentTable::insert(Mapping mapping) {
  const char *key = mapping.host.begin;
  Mapping &stored =
      *mappings.emplace(key, std::make_unique<Mapping>(std::move(mapping))).first->second;
  addBase(stored);
  return stored;
}

void PresentTable::addBase(Mapping &mapping) {
  if (!mapping.host.contains(mapping.base))
    outsideBases.emplace(mapping.base, &mapping);
}

void PresentTable::erase(const Mapping &mapping, const gw_site *site) {
  const Span host = mapping.host;
  if (removals.size() == rememberedRemovals)
    removals.pop_back();
  removals.push_front({host, mapping.name, site});
  attachments.erase(attachments.lower_bound(host.begin), attachments.lower_bound(host.end));
  eraseMerged(mapping);
}

void PresentTable::removeBase(const Mapping &mapping) {
  const auto [first, last] = outsideBases.equal_range(mapping.base);
  const auto entry = std::find_if(first, last, [&](auto &each) { return each.second == &mapping; });
  if (entry != last)
    outsideBases.erase(entry);
}

void PresentTable::eraseMerged(const Mapping &mapping) {
  removeBase(mapping);
  recents.fill(nullptr);
  mappings.erase(mappings.find(mapping.host.begin));
}

void PresentTable::resize(Mapping &mapping, Span host, char *base) {
  removeBase(mapping);
  auto entry = mappings.extract(mapping.host.begin);
  entry.key() = host.begin;
  mappings.insert(std::move(entry));
  mapping.device = mapping.translate(host.begin);
  mapping.host = host;
  mapping.base = base;
  addBase(mapping);
}

void PresentTable::clear() {
  attachments.clear();
  emptySections.clear();
  outsideBases.clear();
  removals.clear();
  recents.fill(nullptr);
  mappings.clear();
}

PresentTable::Mappings::iterator PresentTable::firstEndingAfter(const char *address) {
  const auto after = mappings.upper_bound(address);
  if (after != mappings.begin() && std::prev(after)->second->host.end > address)
    return std::prev(after);
  return after;
}

Mapping *PresentTable::search(const void *address) {
  const auto found = firstEndingAfter(static_cast<const char *>(address));
  return found != mappings.end() && found->second->host.contains(address) ? found->second.get()
                                                                          : nullptr;
}

Mapping *PresentTable::findPointee(const void *pointer) {
  const auto *address = static_cast<const char *>(pointer);
  Mapping *holder = find(address);
  if (holder && holder->base == address)
    return holder;
  if (const auto [first, last] = outsideBases.equal_range(address); first != last)
    return std::prev(last)->second;
  return holder;
}

Mapping *PresentTable::findByDevice(const void *address) {
  for (Mapping &mapping : all())
    if (Span{mapping.device, mapping.device + mapping.host.bytes()}.contains(address))
      return &mapping;
  return nullptr;
}

std::string PresentTable::history(Span span) const {
  for (const Removal &removal : removals)
    if (removal.host.overlaps(span))
      return note(removal.site, format("'%s' was removed from the device %s", removal.name,
                                       removal.site ? "here" : "by a runtime call"));
  return {};
}

} // namespace gangway::runtime
