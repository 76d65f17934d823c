// Values that a region's inputs might have in a typical run. They tell whether a run-time test is
// worth making, and prove nothing.
#pragma once

#include "analysis/Facts.h"
#include "analysis/Guards.h"

namespace gangway {

/// Short loops, in arrays whose dimensions nest.
class Sample {
public:
  /// Whether a row of an array is far longer than any loop, or only just.
  enum class Rows : std::uint8_t { Roomy, Packed };
  /// Each has its bounds in another order, or of another parity.
  static constexpr unsigned kinds = 4;

  /// `distance` is between two addresses, whose counters lie in `domain`.
  Sample(Facts &facts, const Constraints &domain, const Polynomial &distance, Rows rows,
         unsigned kind);

  std::int64_t operator()(const Polynomial::Atom &atom) const;

private:
  [[nodiscard]] bool isKnown(const Polynomial::Atom &atom) const;
  std::int64_t chooseBounds(const Constraints &domain, unsigned kind);
  void fitBoundsToRows(const Constraints &domain, const Polynomial &distance);
  std::int64_t chooseStrides(const Polynomial &distance, std::optional<std::int64_t> rowLength);

  Facts &facts;
  std::map<Polynomial::Atom, std::int64_t> values;
};

} // namespace gangway
