// Sets of bytes with gaps, such as strided sections select.
//
// A set is kept as Runs, each of which is one two-dimensional copy. The cost of an operation, and
// the size of its result, follow the number of those and not that of the elements.
#pragma once

#include "runtime/base/Span.h"

#include <span>
#include <vector>

namespace gangway::runtime {

class Elements {
public:
  Elements() = default;
  /// None of `runs` is empty.
  explicit Elements(std::vector<Runs> runs);
  explicit Elements(Span bytes) : Elements(std::vector{Runs::of(bytes)}) {}

  [[nodiscard]] std::span<const Runs> runs() const { return all; }
  [[nodiscard]] bool empty() const { return all.empty(); }
  /// From the lowest byte to the highest.
  [[nodiscard]] Span span() const { return hull; }
  [[nodiscard]] bool isOneRun() const { return all.size() == 1 && all.front().rows == 1; }

  [[nodiscard]] bool contains(const char *byte) const;
  [[nodiscard]] bool contains(const Elements &other) const;
  [[nodiscard]] bool overlaps(const Elements &other) const;

  /// Removes the bytes that are also in `other`, and appends them to `taken`.
  void take(const Elements &other, std::vector<Runs> &taken);
  void remove(const Elements &other);

  /// Equal sets that were made in different ways may compare as different.
  bool operator==(const Elements &) const = default;

private:
  /// Those of `all` that may share a byte with `bytes`.
  [[nodiscard]] std::span<const Runs> near(Span bytes) const;

  std::vector<Runs> all; ///< By their first byte.
  Span hull;
  std::size_t longest = 0; ///< The greatest span of one of them.
};

} // namespace gangway::runtime
