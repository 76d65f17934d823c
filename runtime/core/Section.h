// The bytes that an array section selects.
#pragma once

#include "runtime/core/PresentTable.h"

#include <functional>
#include <span>

namespace gangway::runtime {

/// `rows` runs of `width` bytes, `pitch` bytes apart.
struct Runs {
  char *begin;
  std::size_t width;
  std::size_t rows;
  std::size_t pitch;

  [[nodiscard]] Span span() const { return {begin, begin + ((rows - 1) * pitch) + width}; }
};

/// A section with no indirection. It refers to its ranges, and does not own them.
class Section {
public:
  Section(void *base, std::int64_t elementBytes, std::span<const gw_range> ranges);
  explicit Section(Span bytes)
      : Section(bytes.begin, static_cast<std::int64_t>(bytes.bytes()), {}) {}

  /// From the lowest byte to the highest, gaps included, and clipped to the address space.
  [[nodiscard]] Span span() const { return hull; }

  [[nodiscard]] bool isContiguous() const;
  /// Covers exactly the selected bytes, with as few calls as it can.
  void forEachRuns(const std::function<void(const Runs &)> &visit) const;
  void forEachElement(const std::function<void(char *)> &visit) const;

private:
  std::int64_t elementBytes;
  std::span<const gw_range> ranges;
  Span hull;
};

/// The largest part of `span` around `anchor` that the host can read. If it cannot read `anchor`,
/// the first such part.
Span readablePart(Span span, const char *anchor);

} // namespace gangway::runtime
