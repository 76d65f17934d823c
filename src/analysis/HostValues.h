// Which integers of a region the host can compute before it launches anything.
#pragma once

#include "nest/Nest.h"

namespace gangway {

class HostValues {
public:
  HostValues(const Nest &nest, Polynomials &polynomials) : nest(nest), polynomials(polynomials) {}

  /// Whether `value` follows from the inputs alone, with no memory and no device address.
  bool has(llvm::Value *value);
  bool has(const Polynomial &polynomial);
  /// Whether the host can find the least and greatest value that `polynomial` takes in `scope`: it
  /// is linear in the counters of that loop and those around it, as are their trip counts.
  bool canBound(const Polynomial &polynomial, const CountedLoop *scope);
  bool canBoundTrips(const CountedLoop &loop) { return canBound(tripsOf(loop), loop.parent); }
  Polynomial tripsOf(const CountedLoop &loop) { return polynomials.of(loop.trips); }

  /// What `polynomial` would be in a typical run, with large and unrelated array extents. It
  /// guides choices, and proves nothing.
  [[nodiscard]] std::int64_t sample(const Polynomial &polynomial) const;

private:
  const Nest &nest;
  Polynomials &polynomials;
  llvm::DenseMap<llvm::Value *, bool> known;
};

/// The layout of CFI_cdesc_t.
namespace descriptor {
inline constexpr std::uint64_t elementBytes = 8, dimensions = 24, dimensionBytes = 24;
inline constexpr std::uint64_t lowerBound = 0, extent = 8, stride = 16;
constexpr std::uint64_t offsetOf(std::uint64_t field, unsigned dimension) {
  return dimensions + (dimension * dimensionBytes) + field;
}
} // namespace descriptor

} // namespace gangway
