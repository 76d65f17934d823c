// Emits a band that has a Tiling. For each tile of the result:
//
//     each thread starts its elements
//     start to fill all buffers but one
//     for each `depth` iterations of the inner loop:
//       wait for the oldest buffer; barrier; start to fill the free one; combine the oldest
//     run the iterations that are left over from memory
//     if blocks share the inner loop, the last of them adds up their sums
//     finish the elements that exist
//
// A thread's elements lie as in the fragments of gw_simt_multiply, so that either can combine them.
// TileEmitter.cpp has the tiles and their elements, and TileStages.cpp the inner loop.
#pragma once

#include "kernel/Emitter.h"
#include "schedules/Tiles.h"

namespace gangway {

class TileEmitter : public Emitter {
public:
  TileEmitter(const KernelJob &job, const Tiling &tiling)
      : Emitter(job), tiling(tiling), inner(*tiling.inner) {}

protected:
  void emitLoop(const CountedLoop &loop, Copies copies, Axes group) override;

private:
  /// A warp's lanes lie eight by four.
  static constexpr unsigned quads = 8, quadLanes = 4;

  /// A row or column of the tile, or a step of a buffer. The second part is the same in all lanes.
  struct Index {
    llvm::Value *ofLane;
    unsigned offset = 0;
  };
  /// A staged value, with its buffers.
  struct Stage : Tiling::Staged {
    size_t side;
    llvm::Value *memory;
    /// For the present tile, if it is copied: whether wide copies will do, and where each of this
    /// thread's copies starts in the first steps.
    llvm::Value *isWide = nullptr;
    Values sources{};
  };
  struct Share {
    Index step, place;
  };
  /// Gives the value of a stage for a thread's `index`th row or column.
  using Operands = llvm::function_ref<llvm::Value *(const Stage &, unsigned index)>;

  void walkSide(size_t side);
  llvm::Value *findRanges();
  void emitTile();
  Copy startElement(unsigned element, llvm::Value *&exists, bool repeatsEdge);
  Values addUpParts(const Values &sums);
  std::vector<llvm::LoadInst *> loadsOfFinish() const;
  void finish(const Values &sums);

  void placeThread();
  Index placeOf(size_t side, unsigned index, llvm::Value *lane = nullptr);
  llvm::Value *nearest(size_t side, llvm::Value *place, unsigned width = 1);
  llvm::Value *shortfallOf(llvm::Value *row);
  Copy iterationAt(size_t side, llvm::Value *index, llvm::Value *step);
  llvm::Value *computeWithSources(llvm::Value *value, Copy &copy);

  void allocateStages();
  llvm::Value *addressOf(const Stage &stage, llvm::Value *buffer, Index step, Index place);
  llvm::Value *operand(const Stage &stage, llvm::Value *buffer, Index step, Index place);
  std::vector<Share> sharesOf(const Stage &stage, unsigned width);
  llvm::Value *sourceOf(const Stage &stage, llvm::Value *index, llvm::Value *step);
  llvm::Value *canCopyWide(const Stage &stage);
  void findSources(Stage &stage);
  Values distancesOf(llvm::Value *steps);
  void startCopies(llvm::Value *buffer, llvm::Value *first, llvm::Value *end,
                   const Values &distances);
  Values fetch(llvm::Value *first);
  void store(llvm::Value *buffer, const Values &values);
  Values runStaged(Copies copies, llvm::Value *first, llvm::Value *end, const Values &sums);
  Values runFromMemory(Copies copies, llvm::Value *first, llvm::Value *end, const Values &sums);
  Values combineStep(Copies copies, llvm::Value *step, const Values &sums, Operands operands);
  Values combine(Copies copies, llvm::Value *buffer, llvm::Value *first, const Values &sums);
  Values multiply(llvm::Value *buffer, Values sums);
  void multiplyTerm(const Tiling::Term &term, llvm::Value *buffer, unsigned first, Values &sums);

  [[nodiscard]] unsigned rows() const { return tiling.sides[0].perThread; }
  [[nodiscard]] unsigned columns() const { return tiling.sides[1].perThread; }
  llvm::Value *extentOf(size_t side) { return compute(tiling.sides.at(side).extent); }
  llvm::Value *number(std::int64_t value) { return builder.getInt64(value); }
  llvm::Value *valueOf(Index index) { return plus(index.ofLane, index.offset); }
  llvm::Value *times(llvm::Value *value, std::int64_t by) {
    return builder.CreateNSWMul(value, number(by));
  }
  llvm::Value *plus(llvm::Value *value, std::int64_t more) {
    return more ? builder.CreateNSWAdd(value, number(more)) : value;
  }
  llvm::Value *min(llvm::Value *first, llvm::Value *second) {
    return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, first, second);
  }
  llvm::Value *max(llvm::Value *first, llvm::Value *second) {
    return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, first, second);
  }

  const Tiling &tiling;
  const CountedLoop &inner;
  llvm::Value *thread = nullptr, *quad = nullptr, *member = nullptr;
  std::array<llvm::Value *, 2> warpStarts{};
  unsigned phases = 0;
  std::vector<Stage> stages; ///< Those of the rows come first.

  Copy outside; ///< With the counters of the batch.
  /// The present tile's first row and column, and those that bound its elements.
  std::array<llvm::Value *, 2> corner{}, firsts{}, ends{};
};

} // namespace gangway
