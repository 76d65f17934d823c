// The schedule for nests like a product of matrices, whose blocks can share what they read.
//
// Two loops of a band pick a row and a column of the result, and an inner loop combines values
// that depend on the row alone with values that depend on the column alone. A block then takes a
// tile of the result, and stages each of those values once in shared memory. An all-pairs nest
// is the case of one row.
//
// TileMatch.cpp recognises such nests, Tiles.cpp chooses the sizes, and TileEmitter.h emits them.
#pragma once

#include "schedules/Bands.h"

namespace gangway {

struct Tiling {
  /// Where the nest has rows, the threads lie 16 by 8. Blocks this small end together, and those
  /// on a multiprocessor hide each other's barriers.
  static constexpr unsigned threads = 128, threadRows = 16;
  /// The steps of the inner loop that one gw_simt_multiply takes.
  static constexpr unsigned multipliedSteps = 8;

  struct Staged {
    llvm::Instruction *value;
    bool alongInner; ///< It is read from memory that the inner loop walks.
    /// If not null, asynchronous copies stage this load, and the value is cheap to make from it.
    /// Otherwise the value is computed once, and passes through registers.
    llvm::LoadInst *copied = nullptr;
    /// How far that load moves with each step, and with each row or column if that is regular.
    Polynomial stepBytes{};
    std::optional<Polynomial> placeBytes{};

    [[nodiscard]] llvm::Type *type() const { return (copied ? copied : value)->getType(); }
    [[nodiscard]] unsigned bytes() const { return value->getDataLayout().getTypeAllocSize(type()); }
  };
  struct Side {
    const CountedLoop *loop = nullptr; ///< An all-pairs nest has no rows.
    Polynomial extent{};               ///< The most trips of that loop.
    std::vector<Staged> values{};
    unsigned size = 1, perThread = 1;
    unsigned run = 1; ///< A thread's rows or columns are in runs of this many.
  };
  /// Each row has one column more or less than the one before. Columns are numbered as in the
  /// longest row.
  struct Triangle {
    bool narrows;   ///< The first row is the longest, and otherwise the last.
    bool sharesEnd; ///< All rows end in the same column, and otherwise they start in the same.
  };
  /// A product that each step adds to the sum.
  struct Term {
    std::array<size_t, 2> factors; ///< Among the values of each side.
    bool isNegated;
  };

  std::array<Side, 2> sides; ///< The rows and the columns.
  std::optional<Triangle> triangle{};
  Band band;
  Band batch{}; ///< The band's other loops.
  const CountedLoop *inner = nullptr;
  size_t combining = 0; ///< The instructions that a step has for each element.
  /// Not empty if the inner loop only adds up products of doubles, which tensor cores can do. They
  /// take the steps in order, and round after each.
  std::vector<Term> terms{};
  bool canSplit = false; ///< Several blocks may share the inner loop, and add up their sums.
  unsigned depth = 0;    ///< Iterations of the inner loop that are staged at once.
  unsigned resident = 0; ///< The blocks that a multiprocessor is meant to hold.
  unsigned buffers = 2;  ///< For each staged value, each with `depth` steps of it.

  [[nodiscard]] bool hasRows() const { return sides[0].loop != nullptr; }
  [[nodiscard]] bool isProduct() const { return !terms.empty(); }
  [[nodiscard]] unsigned elements() const { return sides[0].perThread * sides[1].perThread; }

  /// The sums of a block that shares them with others.
  [[nodiscard]] std::int64_t partialBytes() const {
    return std::int64_t{threads} * elements() * sumBytes();
  }
  /// What the inner loop carries, for one element.
  [[nodiscard]] unsigned sumBytes() const;

  /// Whether a buffer keeps the steps of each row or column together, as memory does. Otherwise it
  /// has a line for each step.
  [[nodiscard]] bool keepsStepsTogether(const Staged &staged) const {
    return isProduct() && staged.copied && staged.alongInner;
  }
  /// Of the lines of steps, so that a warp's loads fall in different banks.
  [[nodiscard]] static unsigned pitch(const Side &side) { return side.loop ? side.size + 4 : 1; }
  [[nodiscard]] unsigned bufferLength(const Side &side, const Staged &staged) const {
    return depth * (keepsStepsTogether(staged) ? side.size : pitch(side));
  }
};

/// A tiling of `kernel` that has no sizes yet.
std::optional<Tiling> matchTiles(const Variant &variant, const KernelPlan &kernel);

/// Emits the kernel of `job`, whose shared loop starts the band of `tiling`.
void emitTiles(const KernelJob &job, const Tiling &tiling);

} // namespace gangway
