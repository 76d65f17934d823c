#include "runtime/core/Section.h"

#include "runtime/base/Status.h"

#include <algorithm>
#include <bit>
#include <fstream>
#include <limits>
#include <linux/futex.h>
#include <ranges>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>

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

/// Joins the dimensions that continue each other, and takes out the one that a copy's rows follow.
/// That is the innermost, unless another makes far fewer copies.
Dimension takeRows(std::vector<Dimension> &dimensions, std::size_t width) {
  constexpr std::size_t farFewer = 4;
  if (dimensions.empty())
    return {1, width};
  for (auto each = dimensions.begin(); each + 1 != dimensions.end();) {
    if (each[1].stride == each->count * each->stride) {
      each->count *= each[1].count;
      dimensions.erase(each + 1);
    } else {
      ++each;
    }
  }
  auto chosen = std::ranges::max_element(dimensions, {}, &Dimension::count);
  if (chosen->count / farFewer < dimensions.front().count)
    chosen = dimensions.begin();
  const Dimension rows = *chosen;
  dimensions.erase(chosen);
  return rows;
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
  lowest = hull.begin;
}

void Section::clip(Span window) {
  if (isContiguous()) {
    *this = Section(window);
    return;
  }
  isClipped = true;
  hull.begin = std::max(hull.begin, window.begin);
  hull.end = std::max(hull.begin, std::min(hull.end, window.end));
}

void Section::forEachRuns(const std::function<void(const Runs &)> &visit) const {
  if (hull.empty())
    return;
  std::vector<Dimension> dimensions = dimensionsOf(ranges);
  auto next = dimensions.begin();
  auto width = static_cast<std::size_t>(elementBytes);
  for (; next != dimensions.end() && next->stride <= width; ++next)
    width += (next->count - 1) * next->stride;
  dimensions.erase(dimensions.begin(), next);
  const Dimension rows = takeRows(dimensions, width);
  forEachStart(lowest, dimensions, [&](char *start) {
    const Runs runs{start, width, rows.count, rows.stride};
    if (!isClipped || hull.contains(runs.span())) {
      visit(runs);
    } else if (hull.overlaps(runs.span())) {
      std::vector<Runs> inside;
      Elements(std::vector{runs}).take(Elements(hull), inside);
      std::ranges::for_each(inside, visit);
    }
  });
}

Elements Section::elements() const {
  std::vector<Runs> all;
  forEachRuns([&](const Runs &runs) { all.push_back(runs); });
  return Elements(std::move(all));
}

std::size_t Section::widestGap() const {
  std::size_t gap = 0;
  auto width = static_cast<std::size_t>(elementBytes);
  for (const Dimension dimension : dimensionsOf(ranges)) {
    gap = std::max(gap, dimension.stride - std::min(width, dimension.stride));
    width += (dimension.count - 1) * dimension.stride;
  }
  return gap;
}

bool Section::isContiguous() const {
  // Most have their ranges in the order of memory, which spares sorting them.
  std::int64_t width = elementBytes;
  for (const gw_range &range : ranges | std::views::reverse)
    if ((range.count != 1 && range.stride != width) ||
        __builtin_mul_overflow(width, range.count, &width))
      return widestGap() == 0;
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

bool isConstant(const char *byte) {
  // A futex operation fails where a load or a store would fault. Neither of these changes the word.
  const std::uintptr_t word = std::bit_cast<std::uintptr_t>(byte) & ~std::uintptr_t{3};
  const auto faults = [&](int operation, int operand) {
    const int before = errno;
    const bool failed = syscall(SYS_futex, word, operation, 0, 0, word, operand) < 0;
    return std::exchange(errno, before) == EFAULT && failed;
  };
  return faults(FUTEX_WAKE_OP_PRIVATE, FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) &&
         !faults(FUTEX_CMP_REQUEUE_PRIVATE, 0);
}

} // namespace gangway::runtime
