// Counts the elements that a GPU thread touches when it takes several iterations at once. Those
// that they share are read once.
#pragma once

#include "analysis/Strides.h"

namespace gangway {

/// How many points of a stencil a thread takes, if it takes several.
constexpr unsigned pointsOfStencil = 4;

class WorkingSet {
public:
  /// Of one iteration of `body`, with the short loops in it written out.
  WorkingSet(Facts &facts, const CountedLoop &body);

  /// In so many consecutive iterations of `loop`, which encloses the body.
  [[nodiscard]] size_t count(const CountedLoop &loop, unsigned iterations) const;
  /// Their bytes, if only one in each plane counts. An iteration of `loop` moves on by a plane.
  [[nodiscard]] std::uint64_t bytesAlong(const CountedLoop &loop, unsigned iterations) const;
  /// Whether a thread gains by taking several iterations of `loop`, as the points of a stencil.
  [[nodiscard]] bool isStencilAlong(const CountedLoop &loop) const;
  /// The bytes that those points always touch, together with as many of `other` along `its`.
  [[nodiscard]] std::uint64_t bytesIfFused(const CountedLoop &loop, const WorkingSet &other,
                                           const CountedLoop &its) const;

private:
  struct Touch {
    const Access *access;
    Polynomial offset;
    /// The access is a read that follows from the counters alone, of what the body does not write.
    bool isShareable;
  };
  const Facts &facts;
  std::vector<Touch> touches;
};

/// How many instructions an iteration of `loop` has when the loops in it are written out. None if
/// one of those is not short, or if they are many.
std::optional<size_t> writtenOutSize(Facts &facts, const CountedLoop &loop);

/// How many of them compute with what the iteration reads. The rest find addresses and count loops.
size_t writtenOutArithmetic(Facts &facts, const CountedLoop &loop);

} // namespace gangway
