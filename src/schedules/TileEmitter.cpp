#include "schedules/TileEmitter.h"

#include "markers/Cuda.h"

using namespace llvm;

namespace gangway {
namespace {

constexpr Dimension axisOfSide(size_t side) { return {Dimension::Of::Block, side ? 0U : 1U}; }
constexpr Dimension lastAxis{Dimension::Of::Block, 2};

/// One block adds up the sums of this many, in a tree that has at most so many levels.
constexpr std::int64_t fanIn = 16, mostLevels = 4;
/// The loads of partial sums, or the last loads of so many elements, that a thread starts together.
constexpr unsigned loadsInFlight = 16;

} // namespace

void TileEmitter::emitLoop(const CountedLoop &loop, Copies copies, Axes group) {
  if (&loop != kernel.shared) {
    Emitter::emitLoop(loop, copies, group);
    return;
  }
  allocateStages();
  outside = *copies.front();
  if (tiling.batch.empty()) {
    walkSide(0);
    return;
  }
  // An empty loop may have a negative count, and two of those a positive product.
  Value *count = number(1);
  for (const CountedLoop *each : tiling.batch)
    count = builder.CreateNSWMul(max(compute(facts.host.tripsOf(*each)), number(0)), count);
  const LoopRange steps{
      threads.index(lastAxis), count, threads.size(lastAxis), {neverUnroll(into.getContext())}};
  emitFor(builder, steps, {}, [&](Value *index, const Values &) {
    for (const CountedLoop *each : reverse(drop_begin(tiling.batch))) {
      Value *trips = compute(facts.host.tripsOf(*each));
      outside.values[each->counter] = builder.CreateURem(index, trips);
      index = builder.CreateUDiv(index, trips);
    }
    outside.values[tiling.batch.front()->counter] = index;
    walkSide(0);
    return Values();
  });
}

/// Goes through this block's tiles along `side`, and those after it.
void TileEmitter::walkSide(size_t side) {
  if (side == tiling.sides.size()) {
    emitWhen(builder, findRanges(), [&] { emitTile(); });
    return;
  }
  if (!tiling.sides.at(side).loop) {
    walkSide(side + 1);
    return;
  }
  const unsigned size = tiling.sides.at(side).size;
  const LoopRange steps{times(threads.index(axisOfSide(side)), size),
                        extentOf(side),
                        times(threads.size(axisOfSide(side)), size),
                        {neverUnroll(into.getContext())}};
  emitFor(builder, steps, {}, [&](Value *first, const Values &) {
    corner.at(side) = first;
    walkSide(side + 1);
    return Values();
  });
}

/// Finds the rows and columns that have an element in this tile, and returns whether there are any.
Value *TileEmitter::findRanges() {
  for (const auto [side, each] : enumerate(tiling.sides))
    if (each.loop) {
      firsts.at(side) = corner.at(side);
      ends.at(side) = min(plus(corner.at(side), each.size), extentOf(side));
    }
  if (!tiling.triangle)
    return builder.getTrue();
  // So many rows, counting from the longest, reach these columns.
  Value *reach =
      tiling.triangle->sharesEnd ? ends[1] : builder.CreateNSWSub(extentOf(1), firsts[1]);
  if (tiling.triangle->narrows)
    ends[0] = min(ends[0], reach);
  else
    firsts[0] = max(firsts[0], builder.CreateNSWSub(extentOf(0), reach));
  return builder.CreateICmpSLT(firsts[0], ends[0]);
}

/// Each phase of each tile does this afresh. LLVM would otherwise keep all that follows from a
/// thread's place in registers, from the start of the kernel.
void TileEmitter::placeThread() {
  Value *salt =
      times(plus(builder.CreateOr(corner[1], tiling.hasRows() ? corner[0] : corner[1]), ++phases),
            Tiling::threads);
  thread = builder.CreateAnd(threads.opaque(builder.CreateAdd(threads.rank(threads.axes()), salt)),
                             Tiling::threads - 1);
  Value *warp = builder.CreateLShr(thread, Log2_32(gpu.warpSize));
  quad = builder.CreateAnd(builder.CreateLShr(thread, 2), quads - 1);
  member = builder.CreateAnd(thread, quadLanes - 1);
  // The warps lie two by two.
  warpStarts = {times(builder.CreateLShr(warp, 1), std::int64_t{quads} * rows()),
                times(builder.CreateAnd(warp, 1), std::int64_t{quadLanes} * columns())};
}

/// In the tile, of the `index`th row or column of the lane that is `lane`th along that side.
TileEmitter::Index TileEmitter::placeOf(size_t side, unsigned index, Value *lane) {
  if (!tiling.hasRows())
    return side ? Index{thread, index * Tiling::threads} : Index{number(0)};
  lane = lane ? lane : (side ? member : quad);
  const unsigned lanes = side ? quadLanes : quads;
  const unsigned run = tiling.sides.at(side).run;
  return {builder.CreateNSWAdd(warpStarts.at(side), times(lane, run)),
          (index % run) + (index / run * run * lanes)};
}

/// The row or column at `place`, or else the nearest that starts `width` of them with elements.
Value *TileEmitter::nearest(size_t side, Value *place, unsigned width) {
  if (!tiling.sides.at(side).loop)
    return place;
  Value *found =
      min(builder.CreateNSWAdd(corner.at(side), place), plus(ends.at(side), -std::int64_t{width}));
  return firsts.at(side) == corner.at(side) ? found : max(found, firsts.at(side));
}

/// How much shorter than the longest `row` is. It is also the row that is shorter by so much.
Value *TileEmitter::shortfallOf(Value *row) {
  return tiling.triangle && !tiling.triangle->narrows
             ? builder.CreateNSWSub(plus(extentOf(0), -1), row)
             : row;
}

/// An iteration that the nest has, in the row or column `index`.
Copy TileEmitter::iterationAt(size_t side, Value *index, Value *step) {
  Copy copy = outside;
  if (tiling.hasRows())
    copy.values[tiling.sides[0].loop->counter] = side ? shortfallOf(number(0)) : index;
  copy.values[tiling.sides[1].loop->counter] = side ? index : number(0);
  copy.values[inner.counter] = step;
  return copy;
}

Value *TileEmitter::computeWithSources(Value *value, Copy &copy) {
  if (tiling.band.front()->defines(value) && !copy.values.contains(value)) {
    for (Value *operand : cast<Instruction>(value)->operand_values())
      computeWithSources(operand, copy);
    emitInstruction(*cast<Instruction>(value), copy, 0);
  }
  return copy[value];
}

/// Gives an element its counters. One that does not exist may repeat another of the tile.
Copy TileEmitter::startElement(unsigned element, Value *&exists, bool repeatsEdge) {
  const std::array indices{element / columns(), element % columns()};
  std::array<Value *, 2> counters{};
  exists = builder.getTrue();
  for (const auto [side, each] : enumerate(tiling.sides)) {
    if (!each.loop)
      continue;
    Value *place = valueOf(placeOf(side, indices.at(side)));
    Value *own = builder.CreateNSWAdd(corner.at(side), place);
    exists = builder.CreateAnd(builder.CreateICmpSLT(own, extentOf(side)), exists);
    counters.at(side) = repeatsEdge ? nearest(side, place) : own;
  }
  if (tiling.triangle) {
    Value *missing = shortfallOf(counters[0]);
    Value *last = builder.CreateNSWSub(plus(extentOf(1), -1), missing);
    Value *own =
        tiling.triangle->sharesEnd ? builder.CreateNSWSub(counters[1], missing) : counters[1];
    exists =
        builder.CreateAnd(exists, tiling.triangle->sharesEnd ? builder.CreateIsNotNeg(own)
                                                             : builder.CreateICmpSLE(own, last));
    counters[1] = repeatsEdge ? max(min(own, last), number(0)) : own;
  }
  Copy copy = outside;
  for (const auto [side, counter] : zip_equal(tiling.sides, counters))
    if (side.loop)
      copy.values[side.loop->counter] = counter;
  return copy;
}

void TileEmitter::emitTile() {
  placeThread();
  Value *trips = compute(facts.host.tripsOf(inner));
  Value *first = number(0);
  Value *end = builder.CreateAnd(trips, -std::int64_t{tiling.depth});
  Value *isFirstPart = builder.getTrue();
  if (tiling.canSplit) {
    Value *part = threads.index(lastAxis);
    Value *parts = threads.size(lastAxis);
    const auto startOf = [&, all = end](Value *each) {
      return builder.CreateAnd(builder.CreateUDiv(builder.CreateNSWMul(all, each), parts),
                               -std::int64_t{tiling.depth});
    };
    first = startOf(part);
    end = startOf(plus(part, 1));
    trips = builder.CreateSelect(builder.CreateICmpEQ(plus(part, 1), parts), trips, end);
    isFirstPart = builder.CreateIsNull(part);
  }

  std::deque<Copy> all;
  Values sums;
  for (unsigned element = 0; element < tiling.elements(); ++element) {
    Value *exists = nullptr;
    Copy &copy = all.emplace_back(startElement(element, exists, true));
    for (const CountedLoop *loop : tiling.band)
      emitItems(itemsBeforeChild(*loop), &copy, 0);
    for (const PHINode *phi : inner.carried()) {
      Value *start = copy[inner.before(phi)];
      sums.push_back(tiling.canSplit ? builder.CreateSelect(isFirstPart, start,
                                                            Reducer(Fold::Add, start).identity())
                                     : start);
    }
  }
  const SmallVector<Copy *> copies(make_pointer_range(all));
  placeThread();
  sums = runStaged(copies, first, end, sums);
  placeThread();
  sums = runFromMemory(copies, end, trips, sums);
  finish(tiling.canSplit ? addUpParts(sums) : sums);
}

/// Of each group of blocks, the last to arrive adds up their sums in order, and takes them to a
/// group of such groups. One block goes on with the totals, and the others end.
Values TileEmitter::addUpParts(const Values &sums) {
  const DataLayout &sizes = into.getDataLayout();
  Value *part = threads.index(lastAxis);
  Value *parts = threads.size(lastAxis);
  Value *firstOfTile = builder.CreateNSWMul(threads.index({axisOfSide(0), axisOfSide(1)}), parts);
  const auto slotsOf = [&](Value *block) {
    Value *start = builder.CreatePtrAdd(
        read(Input::Kind::Partials),
        times(builder.CreateNSWAdd(firstOfTile, block), tiling.partialBytes()));
    Values slots;
    for (const Value *sum : sums) {
      slots.push_back(builder.CreateGEP(sum->getType(), start, thread));
      start = offsetBy(builder, start, Tiling::threads * sizes.getTypeAllocSize(sum->getType()));
    }
    return slots;
  };
  const auto addLevel = [&](Value *level, const Values &own) {
    Value *apart = builder.CreateShl(number(1), times(level, Log2_64(fanIn)));
    const auto addGroup = [&] {
      for (const auto [sum, slot] :
           zip_equal(own, slotsOf(builder.CreateAnd(part, builder.CreateNeg(apart)))))
        builder.CreateStore(sum, slot);
      Value *first = builder.CreateAnd(part, times(apart, -fanIn));
      Value *end = min(builder.CreateNSWAdd(first, times(apart, fanIn)), parts);
      Value *members = plus(builder.CreateUDiv(plus(builder.CreateSub(end, first), -1), apart), 1);
      Value *ticket = builder.CreateGEP(
          builder.getInt32Ty(), read(Input::Kind::Ticket),
          builder.CreateNSWAdd(times(builder.CreateNSWAdd(firstOfTile, first), mostLevels), level));
      emitReturnUnless(builder, threads.isLast(threads.axes(), ticket, members));
      const Values zeros(
          map_range(own, [](Value *sum) { return Reducer(Fold::Add, sum).identity(); }));
      return emitFor(builder,
                     {number(0),
                      members,
                      number(1),
                      {unrollBy(into.getContext(), divideCeil(loadsInFlight, own.size()))}},
                     zeros, [&](Value *each, Values totals) {
                       const Values slots =
                           slotsOf(builder.CreateNSWAdd(first, builder.CreateNSWMul(each, apart)));
                       for (const auto [total, slot] : zip_equal(totals, slots))
                         total = Reducer(Fold::Add, total)
                                     .combine(builder, total,
                                              builder.CreateLoad(total->getType(), slot, true));
                       return totals;
                     });
    };
    return emitIf(builder, builder.CreateICmpSLT(apart, parts), addGroup, [&] { return own; });
  };
  return emitFor(builder,
                 {number(0), number(mostLevels), number(1), {neverUnroll(into.getContext())}}, sums,
                 addLevel);
}

/// The loads that an element needs after the inner loop, and that no store of its own precedes.
std::vector<LoadInst *> TileEmitter::loadsOfFinish() const {
  const CountedLoop &last = *tiling.band.back();
  SetVector<Instruction *> needed;
  for (const Item &item : itemsAfterChild(last))
    needed.insert_range(item.instructions());
  for (size_t next = 0; next < needed.size(); ++next)
    for (Value *operand : needed[next]->operand_values())
      if (tiling.band.front()->defines(operand) && !inner.defines(operand))
        needed.insert(cast<Instruction>(operand));

  std::vector<LoadInst *> loads;
  SmallPtrSet<const Value *, 32> known;
  const auto scan = [&](ArrayRef<Item> items) {
    for (const Item &item : items)
      for (Instruction *each : item.instructions()) {
        if (hasEffect(*each))
          return;
        if (isa<PHINode>(each) || !nest.alwaysRuns(each->getParent()) ||
            !all_of(each->operand_values(), [&](const Value *operand) {
              return !tiling.band.front()->defines(operand) || known.contains(operand) ||
                     (Nest::isCounter(operand) && operand != inner.counter);
            }))
          continue;
        known.insert(each);
        if (auto *load = dyn_cast<LoadInst>(each); load && needed.contains(load))
          loads.push_back(load);
      }
  };
  for (const CountedLoop *loop : tiling.band)
    scan(itemsBeforeChild(*loop));
  scan(itemsAfterChild(last));
  return loads;
}

void TileEmitter::finish(const Values &sums) {
  placeThread();
  const std::vector<LoadInst *> loads = loadsOfFinish();
  const auto *sum = sums.begin();
  for (unsigned first = 0; first < tiling.elements(); first += loadsInFlight) {
    const unsigned count = std::min(loadsInFlight, tiling.elements() - first);
    std::deque<Copy> copies;
    Values exist(count);
    // In `c = alpha * sum + beta * c`, no load could otherwise pass the last element's store.
    for (const auto [index, exists] : enumerate(exist)) {
      Copy &copy = copies.emplace_back(startElement(first + index, exists, false));
      if (loads.empty())
        continue;
      const Values loaded = emitIf(
          builder, exists,
          [&] {
            Copy own = copy;
            return Values(
                map_range(loads, [&](Value *load) { return computeWithSources(load, own); }));
          },
          [&] {
            return Values(map_range(
                loads, [](const Value *load) { return Constant::getNullValue(load->getType()); }));
          });
      for (const auto [load, value] : zip_equal(loads, loaded))
        copy.given[load] = value;
    }
    for (const auto [copy, exists] : zip_equal(copies, exist))
      emitWhen(builder, exists, [&] {
        for (const CountedLoop *loop : tiling.band)
          emitItems(itemsBeforeChild(*loop), &copy, 0);
        for (const PHINode *phi : inner.carried())
          copy.values[phi] = *sum++;
        emitItems(itemsAfterChild(*tiling.band.back()), &copy, 0);
      });
  }
}

void emitTiles(const KernelJob &job, const Tiling &tiling) {
  // The assembler would spend registers on the ends of a product's tile. For all pairs it would
  // save some that they need, which slows an n-body step by an eighth; two blocks set no limit.
  if (tiling.isProduct() || !tiling.hasRows())
    markBlockNeeds(job.into, {.perMultiprocessor = tiling.isProduct() ? tiling.resident : 2});
  TileEmitter(job, tiling).run();
}

} // namespace gangway
