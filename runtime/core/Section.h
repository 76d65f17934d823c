// The bytes that an array section selects.
#pragma once

#include "abi/gangway_abi.h"
#include "runtime/core/Elements.h"

#include <functional>
#include <span>

namespace gangway::runtime {

/// A section with no indirection. It refers to its ranges, and does not own them.
class Section {
public:
  Section(void *base, std::int64_t elementBytes, std::span<const gw_range> ranges);
  explicit Section(Span bytes)
      : Section(bytes.begin, static_cast<std::int64_t>(bytes.bytes()), {}) {}

  /// Leaves out the bytes that are not in `window`.
  void clip(Span window);

  /// From the lowest byte to the highest, gaps included, and clipped to the address space.
  [[nodiscard]] Span span() const { return hull; }

  [[nodiscard]] bool isContiguous() const;
  /// Covers exactly the selected bytes, with as few calls as it can.
  void forEachRuns(const std::function<void(const Runs &)> &visit) const;
  void forEachElement(const std::function<void(char *)> &visit) const;
  [[nodiscard]] Elements elements() const;
  /// The bytes from the end of one step along its outermost dimension to the start of the next.
  [[nodiscard]] std::size_t widestGap() const;

private:
  std::int64_t elementBytes;
  std::span<const gw_range> ranges;
  char *lowest; ///< The first byte that the ranges select, which a window may leave out.
  Span hull;
  bool isClipped = false;
};

/// The largest part of `span` around `anchor` that the host can read. If it cannot read `anchor`,
/// the first such part.
Span readablePart(Span span, const char *anchor);

/// Whether the host can read `byte`, and cannot write it.
bool isConstant(const char *byte);

} // namespace gangway::runtime
