#include "runtime/core/Section.h"

#include "runtime/core/Status.h"

#include <algorithm>
#include <bit>
#include <fstream>
#include <limits>

namespace gangway::runtime {
namespace {

struct Dimension {
  std::size_t count;
  std::size_t stride;
};

/// The dimensions that select more than one item, by rising stride.
std::vector<Dimension> dimensionsOf(std::span<const gw_range> ranges) {
  std::vector<Dimension> dimensions;
  for (const gw_range &range : ranges)
    if (range.count > 1 && range.stride != 0)
      dimensions.push_back({static_cast<std::size_t>(range.count),
                            static_cast<std::size_t>(std::abs(range.stride))});
  std::ranges::sort(dimensions, {}, &Dimension::stride);
  return dimensions;
}

void forEachStart(char *start, std::span<const Dimension> dimensions,
                  const std::function<void(char *)> &visit) {
  if (dimensions.empty()) {
    visit(start);
    return;
  }
  const Dimension outer = dimensions.back();
  for (std::size_t i = 0; i < outer.count; ++i)
    forEachStart(start + (i * outer.stride), dimensions.first(dimensions.size() - 1), visit);
}

char *clippedAddress(__int128 value) {
  return std::bit_cast<char *>(static_cast<std::int64_t>(
      std::clamp<__int128>(value, 0, std::numeric_limits<std::int64_t>::max())));
}

/// The process's readable memory, with neighbouring regions joined.
std::vector<Span> readableRegions() {
  std::ifstream maps("/proc/self/maps");
  if (!maps)
    fatal(nullptr, "cannot read /proc/self/maps to bound an inferred section; mount /proc, or "
                   "name the section in a data clause");
  std::vector<Span> regions;
  for (std::string line; std::getline(maps, line);) {
    char *next = nullptr;
    auto *begin = std::bit_cast<char *>(std::strtoull(line.c_str(), &next, 16));
    auto *end = std::bit_cast<char *>(std::strtoull(next + 1, &next, 16));
    // The kernel's own pages and those of devices claim to be readable, but may fault.
    if (next[1] != 'r' || line.find(" [v") != std::string::npos ||
        line.find(" /dev/nvidia") != std::string::npos)
      continue;
    if (!regions.empty() && regions.back().end == begin)
      regions.back().end = end;
    else
      regions.push_back({begin, end});
  }
  return regions;
}

} // namespace

Section::Section(void *base, std::int64_t elementBytes, std::span<const gw_range> ranges)
    : elementBytes(elementBytes), ranges(ranges) {
  constexpr __int128 farthest = __int128{1} << 64;
  __int128 low = std::bit_cast<std::uintptr_t>(base);
  __int128 high = low + elementBytes;
  bool isEmpty = elementBytes <= 0;
  for (const gw_range &range : ranges) {
    isEmpty |= range.count <= 0;
    const __int128 reach =
        range.count > 0 ? std::clamp(__int128{range.count - 1} * range.stride, -farthest, farthest)
                        : 0;
    low += range.offset + std::min<__int128>(reach, 0);
    high += range.offset + std::max<__int128>(reach, 0);
  }
  hull = {clippedAddress(low), clippedAddress(isEmpty ? low : high)};
}

void Section::forEachRuns(const std::function<void(const Runs &)> &visit) const {
  if (hull.empty())
    return;
  const std::vector<Dimension> dimensions = dimensionsOf(ranges);
  auto next = dimensions.begin();
  auto width = static_cast<std::size_t>(elementBytes);
  for (; next != dimensions.end() && next->stride <= width; ++next)
    width += (next->count - 1) * next->stride;
  Dimension rows = next == dimensions.end() ? Dimension{1, width} : *next++;
  for (; next != dimensions.end() && next->stride == rows.count * rows.stride; ++next)
    rows.count *= next->count;
  forEachStart(hull.begin, {next, dimensions.end()},
               [&](char *start) { visit({start, width, rows.count, rows.stride}); });
}

bool Section::isContiguous() const {
  auto width = static_cast<std::size_t>(elementBytes);
  for (const Dimension dimension : dimensionsOf(ranges)) {
    if (dimension.stride > width)
      return false;
    width += (dimension.count - 1) * dimension.stride;
  }
  return true;
}

void Section::forEachElement(const std::function<void(char *)> &visit) const {
  if (!hull.empty())
    forEachStart(hull.begin, dimensionsOf(ranges), visit);
}

Span readablePart(Span span, const char *anchor) {
  Span best{span.begin, span.begin};
  for (const Span region : readableRegions())
    if (region.overlaps(span) && (best.empty() || region.contains(anchor)))
      best = {std::max(span.begin, region.begin), std::min(span.end, region.end)};
  return best;
}

} // namespace gangway::runtime
