// Emits a band that has a Tiling. For each tile of the result:
//
//     each thread starts its elements
//     stage the first values, and load the second into registers
//     for each `depth` iterations of the inner loop:
//       stage the next values; load those after them; combine the present ones; barrier
//     run the iterations that are left over from memory, and finish the elements that exist
//
// A thread's elements lie as in the fragments of gw_simt_multiply, so that either can combine them.
#include "kernel/Emitter.h"
#include "schedules/Tiles.h"
#include "support/Calls.h"

using namespace llvm;

namespace gangway {

namespace {

class TileEmitter : public Emitter {
public:
  TileEmitter(const KernelJob &job, const Tiling &tiling)
      : Emitter(job), tiling(tiling), inner(*tiling.inner) {}

protected:
  void emitLoop(const CountedLoop &loop, Copies copies, Axes group) override {
    if (&loop != kernel.shared) {
      Emitter::emitLoop(loop, copies, group);
      return;
    }
    placeThread();
    const Copy &top = *copies.front();
    Copy outside = top;

    const auto walk = [&](size_t depth, const auto &self) -> void {
      if (depth == tiling.band.size()) {
        emitTile(outside);
        return;
      }
      const CountedLoop &each = *tiling.band[depth];
      const LoopLayout &placed = layout.of(each);
      Value *size = builder.getInt64(placed.copies);
      const LoopRange steps{builder.CreateNSWMul(threads.index(placed.spread), size),
                            tripsOf(each, top),
                            builder.CreateNSWMul(threads.size(placed.spread), size),
                            {neverUnroll(into.getContext())}};
      emitFor(builder, steps, {}, [&](Value *first, const Values &) {
        const unsigned axis = placed.spread.front().axis;
        (axis < 2 ? corner.at(1 - axis) : outside.values[each.counter]) = first;
        self(depth + 1, self);
        return Values();
      });
    };
    walk(0, walk);
  }

private:
  /// Finds this thread's place in a tile, and the block's buffers.
  void placeThread() {
    thread = threads.rank(threads.axes());
    Value *warp = builder.CreateLShr(thread, Log2_32(gpu.warpSize));
    quad = builder.CreateAnd(builder.CreateLShr(thread, 2), quads - 1);
    member = builder.CreateAnd(thread, quadLanes - 1);
    // The warps lie two by two, and their lanes eight by four.
    warpStarts = {times(builder.CreateLShr(warp, 1), quads * rows()),
                  times(builder.CreateAnd(warp, 1), quadLanes * columns())};
    for (const auto [side, each] : enumerate(tiling.sides))
      for (const auto &[value, alongInner] : each.values)
        stages.push_back({value, side, alongInner,
                          createSharedMemory(builder, std::uint64_t{2} * tiling.depth *
                                                          each.pitch() * bytesOf(*value))});
  }

  /// Emits the tile at `corner`. `outside` has the counters of the band's other loops.
  void emitTile(const Copy &outside) {
    std::deque<Copy> all;
    Values sums;
    for (unsigned row = 0; row < rows(); ++row)
      for (unsigned column = 0; column < columns(); ++column) {
        Copy &copy = all.emplace_back(outside);
        setCounter(copy, 0, placeOf(0, row));
        setCounter(copy, 1, placeOf(1, column));
        for (const CountedLoop *loop : tiling.band)
          emitItems(itemsBeforeChild(*loop), &copy, 0);
        for (const PHINode *phi : inner.carried())
          sums.push_back(copy[inner.before(phi)]);
      }
    const SmallVector<Copy *> copies(make_pointer_range(all));
    Value *trips = compute(facts.host.tripsOf(inner));
    Value *staged = builder.CreateAnd(trips, -std::int64_t{tiling.depth});
    sums = runStaged(outside, copies, staged, sums);
    sums = emitFor(builder, {staged, trips, number(1), {neverUnroll(builder.getContext())}}, sums,
                   [&](Value *index, const Values &values) {
                     return emitIteration(inner, copies, 0, index, values);
                   });
    const auto *sum = sums.begin();
    for (const auto [index, copy] : enumerate(all)) {
      for (const PHINode *phi : inner.carried())
        copy.values[phi] = *sum++;
      Value *exists = builder.CreateAnd(isInside(0, placeOf(0, index / columns())),
                                        isInside(1, placeOf(1, index % columns())));
      emitWhen(builder, exists,
               [&, own = &copy] { emitItems(itemsAfterChild(*tiling.band.back()), own, 0); });
    }
  }

  static constexpr unsigned quads = 8, quadLanes = 4;
  /// On an H100, 8 makes an n-body step 4% slower.
  static constexpr unsigned unrolling = 16;

  /// Two buffers of `depth` rows, each with a value for every row or column of the tile.
  struct Stage {
    Instruction *value;
    size_t side;
    bool alongInner;
    Value *memory;
  };

  static std::uint64_t bytesOf(const Instruction &value) {
    return value.getDataLayout().getTypeAllocSize(value.getType());
  }
  [[nodiscard]] unsigned rows() const { return tiling.sides[0].perThread; }
  [[nodiscard]] unsigned columns() const { return tiling.sides[1].perThread; }
  Value *number(std::int64_t value) { return builder.getInt64(value); }
  Value *times(Value *value, std::int64_t by) { return builder.CreateNSWMul(value, number(by)); }
  Value *plus(Value *value, std::int64_t more) { return builder.CreateNSWAdd(value, number(more)); }

  /// In the tile, of the `index`th row or column of the lane that is `lane`th along that side.
  Value *placeOf(size_t side, unsigned index, Value *lane = nullptr) {
    if (!tiling.hasRows())
      return side ? plus(thread, std::int64_t{index} * Tiling::threads) : number(0);
    lane = lane ? lane : (side ? member : quad);
    const unsigned lanes = side ? quadLanes : quads;
    return plus(builder.CreateNSWAdd(warpStarts.at(side), times(lane, tiling.run)),
                (index % tiling.run) + (index / tiling.run * tiling.run * lanes));
  }
  Value *tripsOfSide(size_t side) {
    return compute(facts.host.tripsOf(*tiling.sides.at(side).loop));
  }
  Value *isInside(size_t side, Value *place) {
    if (!tiling.sides.at(side).loop)
      return builder.getTrue();
    return builder.CreateICmpSLT(builder.CreateNSWAdd(corner.at(side), place), tripsOfSide(side));
  }
  /// A place beyond the edge repeats the last iteration.
  void setCounter(Copy &copy, size_t side, Value *place) {
    if (!tiling.sides.at(side).loop)
      return;
    copy.values[tiling.sides.at(side).loop->counter] = builder.CreateBinaryIntrinsic(
        Intrinsic::smin, builder.CreateNSWAdd(corner.at(side), place), plus(tripsOfSide(side), -1));
  }

  Value *addressOf(const Stage &stage, Value *buffer, Value *step, Value *place) {
    Value *row = builder.CreateNSWAdd(times(buffer, tiling.depth), step);
    return builder.CreateInBoundsGEP(
        stage.value->getType(), stage.memory,
        builder.CreateNSWAdd(times(row, tiling.sides.at(stage.side).pitch()), place));
  }
  Value *load(const Stage &stage, Value *buffer, Value *step, Value *place, unsigned inRun = 1) {
    const std::uint64_t bytes = bytesOf(*stage.value);
    return builder.CreateAlignedLoad(stage.value->getType(), addressOf(stage, buffer, step, place),
                                     commonAlignment(Align(bytes * tiling.run), bytes * inRun));
  }

  /// Visits the values that this thread stages, with neighbouring threads close in memory.
  void forEachShare(function_ref<void(const Stage &, Value *step, Value *place)> visit) {
    for (const Stage &stage : stages) {
      const unsigned size = tiling.sides.at(stage.side).size;
      const unsigned width = stage.alongInner ? tiling.depth : size;
      Value *fast = builder.CreateAnd(thread, width - 1);
      for (unsigned first = 0; first < size * tiling.depth; first += Tiling::threads) {
        Value *slow = plus(builder.CreateLShr(thread, Log2_32(width)), first / width);
        visit(stage, stage.alongInner ? fast : slow, stage.alongInner ? slow : fast);
      }
    }
  }

  void computeWithSources(Value *value, Copy &copy) {
    if (!tiling.band.front()->defines(value) || copy.values.contains(value))
      return;
    for (Value *operand : cast<Instruction>(value)->operand_values())
      computeWithSources(operand, copy);
    emitInstruction(*cast<Instruction>(value), copy, 0);
  }

  Values fetch(const Copy &outside, Value *first) {
    Values values;
    forEachShare([&](const Stage &stage, Value *step, Value *place) {
      Copy copy = outside;
      setCounter(copy, stage.side, place);
      copy.values[inner.counter] = builder.CreateNSWAdd(first, step);
      computeWithSources(stage.value, copy);
      values.push_back(copy[stage.value]);
    });
    return values;
  }

  void store(Value *buffer, const Values &values) {
    const auto *value = values.begin();
    forEachShare([&](const Stage &stage, Value *step, Value *place) {
      builder.CreateStore(*value++, addressOf(stage, buffer, step, place));
    });
  }

  /// The first `count` iterations of the inner loop, which are at least twice `depth`. Loads are
  /// carried across the barrier, or the assembler would wait for them too soon.
  Values runStaged(const Copy &outside, Copies copies, Value *count, const Values &sums) {
    store(number(0), fetch(outside, number(0)));
    Values carried = sums;
    carried.append(fetch(outside, number(tiling.depth)));
    threads.barrier(threads.axes());
    const LoopRange steps{
        number(0), count, number(tiling.depth), {neverUnroll(builder.getContext())}};
    carried = emitFor(builder, steps, carried, [&](Value *first, const Values &values) {
      const Values before(ArrayRef(values).take_front(sums.size()));
      const Values next(ArrayRef(values).drop_front(sums.size()));
      Value *buffer = builder.CreateAnd(builder.CreateLShr(first, Log2_32(tiling.depth)), 1);
      store(builder.CreateXor(buffer, 1), next);
      Value *ahead = plus(first, std::int64_t{2} * tiling.depth);
      const Values fetched = emitIf(
          builder, builder.CreateICmpSLT(ahead, count), [&] { return fetch(outside, ahead); },
          [&] { return Values(next); });
      Value *hasUnits = tiling.isProduct
                            ? builder.CreateIsNotNull(callExternal(builder, "gw_simt_can_multiply",
                                                                   builder.getInt32Ty(), {}))
                            : builder.getFalse();
      Values after = emitIf(
          builder, hasUnits, [&] { return multiply(buffer, before); },
          [&] { return combine(copies, buffer, first, before); });
      threads.barrier(threads.axes());
      after.append(fetched);
      return after;
    });
    carried.resize(sums.size());
    return carried;
  }

  Values combine(Copies copies, Value *buffer, Value *first, const Values &sums) {
    const LoopRange steps{
        number(0),
        number(tiling.depth),
        number(1),
        {tiling.isProduct ? neverUnroll(builder.getContext())
                          : unrollBy(builder.getContext(), std::min(unrolling, tiling.depth))}};
    return emitFor(builder, steps, sums, [&](Value *step, const Values &values) {
      for (const Stage &stage : stages)
        for (const auto [element, copy] : enumerate(copies)) {
          const unsigned index = stage.side ? element % columns() : element / columns();
          const size_t first = stage.side ? index : size_t{index} * columns();
          Value *value = element == first ? load(stage, buffer, step, placeOf(stage.side, index),
                                                 index % tiling.run)
                                          : copies[first]->given.at(stage.value);
          copy->given[stage.value] = value;
        }
      Values after = emitIteration(inner, copies, 0, builder.CreateNSWAdd(first, step), values);
      for (Copy *copy : copies)
        copy->given.clear();
      return after;
    });
  }

  /// Each call takes two of a thread's rows and two of its columns.
  Values multiply(Value *buffer, Values sums) {
    const std::array steps{member, plus(member, quadLanes)};
    Type *type = builder.getDoubleTy();
    Value *part = allocateOnEntry(builder, ArrayType::get(type, 4));
    for (unsigned row = 0; row < rows(); row += 2)
      for (unsigned column = 0; column < columns(); column += 2) {
        Values arguments{part};
        for (Value *step : steps)
          for (const unsigned half : {0U, 1U})
            arguments.push_back(load(stages[0], buffer, step, placeOf(0, row + half), half));
        for (Value *step : steps)
          arguments.push_back(load(stages[1], buffer, step,
                                   builder.CreateNSWAdd(placeOf(1, column, number(0)), quad)));
        const auto sumAt = [&](unsigned index) -> Value *& {
          return sums[((row + (index / 2)) * columns()) + column + (index % 2)];
        };
        for (unsigned index = 0; index < 4; ++index)
          builder.CreateStore(sumAt(index), builder.CreateConstGEP1_32(type, part, index));
        callExternal(builder, "gw_simt_multiply", builder.getVoidTy(), arguments)->setConvergent();
        for (unsigned index = 0; index < 4; ++index)
          sumAt(index) = builder.CreateLoad(type, builder.CreateConstGEP1_32(type, part, index));
      }
    return sums;
  }

  const Tiling &tiling;
  const CountedLoop &inner;
  Value *thread = nullptr, *quad = nullptr, *member = nullptr;
  std::array<Value *, 2> warpStarts{}, corner{};
  std::vector<Stage> stages;
};

} // namespace

void emitTiles(const KernelJob &job, const Tiling &tiling) { TileEmitter(job, tiling).run(); }

} // namespace gangway
