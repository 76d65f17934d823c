// The schedule for threads that each sweep along a line of their own, as in a banded solver. What
// Lines.cpp decides, LineEmitter.cpp carries out.
//
// A block is one warp, which takes neighbouring lines. Asynchronous copies bring each sweep's
// streams into a ring of tiles in shared memory, well ahead of the recurrence.
#pragma once

#include "schedules/Bands.h"
#include "schedules/Sweeps.h"

namespace gangway {

/// Where a stream passes through shared memory.
struct Staging {
  enum class Kind : std::uint8_t {
    Own, ///< Each thread moves its own elements.
    /// They are closer together than the lines are, so the whole warp moves each line's part of a
    /// tile.
    Transposed,
    Common, ///< The lines of a warp read the same elements, which it fetches once.
  };
  Kind kind = Kind::Own;
  std::uint64_t fetched = 0; ///< Its offset in each tile of the ring.
  std::uint64_t stored = 0;  ///< If it is transposed and deferred, its offset in shared memory.
};

struct StagedSweep : Sweep {
  std::vector<Staging> staging{}; ///< For each stream.
  unsigned width = 1;             ///< The iterations of a tile.
  unsigned tiles = 0;             ///< In the ring.
  std::uint64_t tileBytes = 0;
  unsigned unrolling = 1; ///< So many iterations read the ring together.

  [[nodiscard]] bool has(Staging::Kind kind) const {
    return llvm::any_of(staging, [&](const Staging &each) { return each.kind == kind; });
  }
  [[nodiscard]] bool transposes() const { return has(Staging::Kind::Transposed); }
  /// Whether the lanes of the warp go through it together, even those that have no line.
  [[nodiscard]] bool cooperates() const { return transposes() || has(Staging::Kind::Common); }
};

/// The start of a private array, which each thread keeps in shared memory.
struct Scratch {
  const Object *object;
  std::uint64_t offset, bytes; ///< Of all the lines' copies, and of one.
  bool isWhole;
};

struct LinePlan {
  Band band;
  const CountedLoop *across = nullptr; ///< The loop of the band that a warp's lines differ in.
  unsigned lines = 0;                  ///< Of a warp.
  std::vector<StagedSweep> sweeps{};
  std::vector<Scratch> scratch{};
  std::uint64_t sharedBytes = 0;
  /// Its loops do so little for each byte that a few warps can keep a multiprocessor's memory busy.
  bool isLight = false;
  /// Threads that do not cooperate may be in different sweeps at once. So each has the same bytes
  /// of the ring in all such sweeps, whose elements are at least this far apart.
  std::uint64_t loneSlotBytes = 0;

  [[nodiscard]] std::uint64_t slotBytes(const StagedSweep &sweep, const Stream &stream) const {
    return sweep.cooperates() ? stream.bytes : std::max(stream.bytes, loneSlotBytes);
  }
};

void emitLines(const KernelJob &job, const LinePlan &plan);

} // namespace gangway
