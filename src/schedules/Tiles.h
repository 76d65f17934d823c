// The schedule for nests like a product of matrices, whose blocks can share what they read.
//
// Two loops of a band pick a row and a column of the result, and an inner loop combines values
// that depend on the row alone with values that depend on the column alone. A block then takes a
// tile of the result, and stages each of those values once in shared memory. An all-pairs nest
// is the case of one row.
#pragma once

#include "schedules/Bands.h"

namespace gangway {

struct Tiling {
  /// Where the nest has rows, the threads lie 16 by 8. Blocks this small end together, and those
  /// on a multiprocessor hide each other's barriers.
  static constexpr unsigned threads = 128, threadRows = 16;
  struct Staged {
    llvm::Instruction *value;
    bool alongInner; ///< It is read from memory that the inner loop walks.
  };
  struct Side {
    const CountedLoop *loop = nullptr; ///< An all-pairs nest has no rows.
    std::vector<Staged> values{};
    unsigned size = 1, perThread = 1;

    /// Of the staged rows, so that a warp's loads fall in different banks.
    [[nodiscard]] unsigned pitch() const { return loop ? size + 4 : 1; }
  };
  std::array<Side, 2> sides; ///< The rows and the columns.
  std::vector<const CountedLoop *> band;
  const CountedLoop *inner = nullptr;
  unsigned depth = 0;     ///< Iterations of the inner loop that are staged at once.
  unsigned run = 1;       ///< A thread's rows, and its columns, are in runs of this many.
  bool isProduct = false; ///< Of doubles, which tensor cores can do.
  bool isFine = false;    ///< Its rows and columns are few, so a small result fills the card.

  [[nodiscard]] bool hasRows() const { return sides[0].loop != nullptr; }
};

/// Emits the kernel of `job`, whose shared loop starts the band of `tiling`.
void emitTiles(const KernelJob &job, const Tiling &tiling);

} // namespace gangway
