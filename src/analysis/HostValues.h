// Which integers of a region the host can compute before it launches anything.
#pragma once

#include "nest/Nest.h"

namespace gangway {

/// A counter, which runs from 0 to below `trips`.
struct Extent {
  const CountedLoop *loop;
  Polynomial trips;

  bool operator==(const Extent &) const = default;
};
using Extents = std::vector<Extent>; ///< Innermost first.

/// An integer that is not linear, but whose range follows from those of its operands.
struct Bounded {
  enum class Kind : std::uint8_t { Quotient, Remainder, Mask, Least, Greatest, Choice, Wrapped };
  Kind kind;
  /// The host has the second operand of the first three kinds.
  std::vector<Polynomial> operands;
  const CountedLoop *scope;
};

class HostValues {
public:
  HostValues(const Nest &nest, Polynomials &polynomials) : nest(nest), polynomials(polynomials) {}

  /// Whether `value` follows from the inputs alone, with no memory and no device address.
  bool has(llvm::Value *value);
  bool has(const Polynomial &polynomial);
  /// Whether the host can find the least and greatest value that `polynomial` takes in `scope`: it
  /// is linear in Bounded values and in the counters of that loop and those around it, as are their
  /// trip counts.
  bool canBound(const Polynomial &polynomial, const CountedLoop *scope);
  bool canBoundTrips(const CountedLoop &loop) { return canBound(tripsOf(loop), loop.parent); }
  Polynomial tripsOf(const CountedLoop &loop) { return polynomials.of(loop.trips); }
  Extents extentsOf(const CountedLoop *scope);
  std::optional<Bounded> asBounded(llvm::Value *value);

  /// What `polynomial` would be in a typical run, with large and unrelated array extents. It
  /// guides choices, and proves nothing.
  [[nodiscard]] std::int64_t sample(const Polynomial &polynomial) const;
  /// For a descriptor's first stride or its element's size: what that is in a contiguous array.
  [[nodiscard]] std::optional<std::int64_t> elementBytesIn(const llvm::Value *value) const;

private:
  bool isBounded(llvm::Value *value);
  const Nest &nest;
  Polynomials &polynomials;
  llvm::DenseMap<llvm::Value *, bool> known, bounded;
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
