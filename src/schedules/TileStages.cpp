// The inner loop of a tile: how its buffers are laid out and filled, and how they are combined.
#include "schedules/TileEmitter.h"
#include "support/Calls.h"

using namespace llvm;

namespace gangway {
namespace {

/// On an H100, 8 makes an n-body step 4% slower.
constexpr unsigned unrolling = 16;
/// The doubles that fill the banks of shared memory once.
constexpr unsigned doublesInBanks = 16;

} // namespace

void TileEmitter::allocateStages() {
  for (const auto [side, each] : enumerate(tiling.sides))
    for (const Tiling::Staged &staged : each.values)
      stages.push_back({staged, side,
                        createSharedMemory(builder, std::uint64_t{tiling.buffers} * staged.bytes() *
                                                        tiling.bufferLength(each, staged))});
}

Value *TileEmitter::addressOf(const Stage &stage, Value *buffer, Index step, Index place) {
  const Tiling::Side &side = tiling.sides.at(stage.side);
  Value *ofLane = nullptr;
  unsigned offset = 0;
  if (tiling.keepsStepsTogether(stage)) {
    // Quads read four steps of neighbouring places. These are swizzled into different banks.
    const unsigned known = place.offset % quadLanes;
    Value *swizzle = builder.CreateAnd(
        times(builder.CreateLShr(plus(place.ofLane, known), Log2_32(doublesInBanks / tiling.depth)),
              quadLanes),
        tiling.depth - 1);
    ofLane = builder.CreateNSWAdd(times(place.ofLane, tiling.depth),
                                  builder.CreateXor(valueOf(step), swizzle));
    offset = place.offset * tiling.depth;
  } else {
    ofLane = builder.CreateNSWAdd(times(step.ofLane, Tiling::pitch(side)), place.ofLane);
    offset = (step.offset * Tiling::pitch(side)) + place.offset;
  }
  Value *first = builder.CreateInBoundsGEP(
      stage.type(), stage.memory,
      builder.CreateNSWAdd(times(buffer, tiling.bufferLength(side, stage)), ofLane));
  return builder.CreateConstInBoundsGEP1_64(stage.type(), first, offset);
}

/// Reads a staged value. `place` is one of a thread's own, unless the tensor cores ask for it.
Value *TileEmitter::operand(const Stage &stage, Value *buffer, Index step, Index place) {
  const unsigned run = tiling.isProduct() ? 1 : tiling.sides.at(stage.side).run;
  Value *value =
      builder.CreateAlignedLoad(stage.type(), addressOf(stage, buffer, step, place),
                                commonAlignment(Align(std::uint64_t{stage.bytes()} * run),
                                                std::uint64_t{stage.bytes()} * place.offset));
  if (!stage.copied || stage.copied == stage.value)
    return value;
  Copy copy = iterationAt(stage.side, nearest(stage.side, valueOf(place)), number(0));
  copy.values[stage.copied] = value;
  return computeWithSources(stage.value, copy);
}

/// What this thread stages, in runs of `width`, with neighbouring threads close in memory.
std::vector<TileEmitter::Share> TileEmitter::sharesOf(const Stage &stage, unsigned width) {
  const unsigned size = tiling.sides.at(stage.side).size;
  const unsigned lanes = (stage.alongInner ? tiling.depth : size) / width;
  const Index fast{times(builder.CreateAnd(thread, lanes - 1), width)};
  Value *line = builder.CreateLShr(thread, Log2_32(lanes));
  std::vector<Share> shares;
  for (unsigned first = 0; first < size * tiling.depth / width; first += Tiling::threads) {
    const Index slow{line, first / lanes};
    shares.push_back(stage.alongInner ? Share{fast, slow} : Share{slow, fast});
  }
  return shares;
}

/// The address of what is copied for the row or column `index`.
Value *TileEmitter::sourceOf(const Stage &stage, Value *index, Value *step) {
  Copy copy = iterationAt(stage.side, index, step);
  auto *load = cast<LoadInst>(computeWithSources(stage.copied, copy));
  Value *address = load->getPointerOperand();
  load->eraseFromParent();
  return address;
}

/// Whether all of the tile's values lie in aligned runs, in memory as in the buffer.
Value *TileEmitter::canCopyWide(const Stage &stage) {
  const std::int64_t bytes =
      std::int64_t{tiling.sides.at(stage.side).size} * tiling.depth * stage.bytes();
  if (!stage.placeBytes || (stage.alongInner && !tiling.keepsStepsTogether(stage)) ||
      bytes < Tiling::threads * gpu.wideBytes)
    return builder.getFalse();
  const auto &[fast, slow] = stage.alongInner ? std::tie(stage.stepBytes, *stage.placeBytes)
                                              : std::tie(*stage.placeBytes, stage.stepBytes);
  if (fast.asConstant().value_or(stage.bytes()) != stage.bytes())
    return builder.getFalse();
  const size_t side = stage.side;
  Value *offsets = builder.CreateOr(
      builder.CreatePtrToInt(sourceOf(stage, firsts.at(side), number(0)), builder.getInt64Ty()),
      compute(slow));
  if (!stage.alongInner)
    offsets = builder.CreateOr(
        offsets, times(builder.CreateOr(firsts.at(side), ends.at(side)), stage.bytes()));
  return builder.CreateAnd(builder.CreateIsNull(builder.CreateAnd(offsets, gpu.wideBytes - 1)),
                           builder.CreateICmpEQ(compute(fast), number(stage.bytes())));
}

/// Wide and narrow copies keep their addresses in the same registers.
void TileEmitter::findSources(Stage &stage) {
  const auto sourcesOf = [&](unsigned width) {
    Values sources;
    for (const auto &[step, place] : sharesOf(stage, width))
      sources.push_back(sourceOf(
          stage, nearest(stage.side, valueOf(place), stage.alongInner ? 1 : width), valueOf(step)));
    sources.resize(sharesOf(stage, 1).size(), sources.front());
    return sources;
  };
  stage.isWide = canCopyWide(stage);
  stage.sources = emitIf(
      builder, stage.isWide, [&] { return sourcesOf(gpu.wideBytes / stage.bytes()); },
      [&] { return sourcesOf(1); });
}

/// For each stage that is copied, how far its sources move in so many steps.
Values TileEmitter::distancesOf(Value *steps) {
  Values distances;
  for (const Stage &stage : stages)
    if (stage.copied)
      distances.push_back(builder.CreateMul(steps, compute(stage.stepBytes)));
  return distances;
}

/// Starts the copies of the steps from `first`, unless that is the end, as one group.
void TileEmitter::startCopies(Value *buffer, Value *first, Value *end, const Values &distances) {
  if (none_of(stages, [](const Stage &stage) { return stage.copied; }))
    return;
  const auto *distance = distances.begin();
  const auto start = [&](const Stage &stage, unsigned width) {
    for (const auto [share, source] : zip_first(sharesOf(stage, width), stage.sources))
      threads.startCopy(addressOf(stage, buffer, share.step, share.place),
                        builder.CreatePtrAdd(source, *distance), width * stage.bytes());
    return Values();
  };
  emitWhen(builder, builder.CreateICmpSLT(first, end), [&] {
    for (const Stage &stage : stages)
      if (stage.copied) {
        emitIf(
            builder, stage.isWide, [&] { return start(stage, gpu.wideBytes / stage.bytes()); },
            [&] { return start(stage, 1); });
        ++distance;
      }
  });
  threads.commitCopies();
}

/// This thread's shares of the values that are not copied, for the steps from `first`.
Values TileEmitter::fetch(Value *first) {
  Values values;
  for (const Stage &stage : stages)
    for (const auto &[step, place] : stage.copied ? std::vector<Share>() : sharesOf(stage, 1)) {
      Copy copy = iterationAt(stage.side, nearest(stage.side, valueOf(place)),
                              builder.CreateNSWAdd(first, valueOf(step)));
      values.push_back(computeWithSources(stage.value, copy));
    }
  return values;
}

void TileEmitter::store(Value *buffer, const Values &values) {
  const auto *value = values.begin();
  for (const Stage &stage : stages)
    for (const auto &[step, place] : stage.copied ? std::vector<Share>() : sharesOf(stage, 1))
      builder.CreateStore(*value++, addressOf(stage, buffer, step, place));
}

/// The iterations from `first` to `end`, which are a positive multiple of `depth` apart. What is
/// not copied is carried across the barrier, or the assembler would wait for its loads too soon.
Values TileEmitter::runStaged(Copies copies, Value *first, Value *end, const Values &sums) {
  const auto stepsAfter = [&](Value *step, unsigned buffers) {
    return plus(step, std::int64_t{buffers} * tiling.depth);
  };
  const auto fetchUnlessEnd = [&](Value *step, const Values &stale) {
    return emitIf(
        builder, builder.CreateICmpSLT(step, end), [&] { return fetch(step); },
        [&] { return stale; });
  };
  for (Stage &stage : stages)
    if (stage.copied)
      findSources(stage);
  const unsigned ahead = tiling.buffers - 1;
  emitFor(builder, {number(0), number(ahead), number(1), {neverUnroll(builder.getContext())}}, {},
          [&](Value *buffer, const Values &) {
            Value *step = builder.CreateNSWAdd(first, times(buffer, tiling.depth));
            startCopies(buffer, step, end, distancesOf(step));
            return Values();
          });
  const Values earliest = fetch(first);
  store(number(0), earliest);

  Values carried = sums;
  carried.append(fetchUnlessEnd(stepsAfter(first, 1), earliest));
  // LLVM reduces the strength of multiplications only in a loop that has no other inside it.
  const Values strides = distancesOf(number(tiling.depth));
  carried.append(distancesOf(stepsAfter(first, ahead)));
  carried.append({number(0), number(ahead)});
  // LLVM hoists no load past a barrier, so that ends each round unless it must follow a wait.
  const bool hasCopies = any_of(stages, [](const Stage &stage) { return stage.copied; });
  threads.barrier(hasCopies ? 0 : threads.axes());
  const LoopRange steps{first, end, number(tiling.depth), {neverUnroll(builder.getContext())}};
  carried = emitFor(builder, steps, carried, [&](Value *step, Values values) {
    Value *free = values.pop_back_val();
    Value *buffer = values.pop_back_val();
    const Values distances(ArrayRef(values).take_back(strides.size()));
    values.pop_back_n(strides.size());
    const Values before(ArrayRef(values).take_front(sums.size()));
    const Values waiting(ArrayRef(values).drop_front(sums.size()));
    Value *next = ahead == 1 ? free
                             : builder.CreateSelect(builder.CreateICmpEQ(buffer, number(ahead)),
                                                    number(0), plus(buffer, 1));
    if (hasCopies) {
      threads.waitForCopies(ahead - 1);
      threads.barrier(threads.axes());
    }
    startCopies(free, stepsAfter(step, ahead), end, distances);
    store(next, waiting);
    const Values fetched = fetchUnlessEnd(stepsAfter(step, 2), waiting);
    Value *hasUnits = tiling.isProduct()
                          ? builder.CreateIsNotNull(callExternal(builder, "gw_simt_can_multiply",
                                                                 builder.getInt32Ty(), {}))
                          : builder.getFalse();
    Values after = emitIf(
        builder, hasUnits, [&] { return multiply(buffer, before); },
        [&] { return combine(copies, buffer, step, before); });
    threads.barrier(hasCopies ? 0 : threads.axes());
    after.append(fetched);
    for (const auto [distance, stride] : zip_equal(distances, strides))
      after.push_back(builder.CreateAdd(distance, stride));
    after.append({next, buffer});
    return after;
  });
  threads.barrier(hasCopies ? threads.axes() : 0);
  carried.resize(sums.size());
  return carried;
}

Values TileEmitter::runFromMemory(Copies copies, Value *first, Value *end, const Values &sums) {
  const LoopRange steps{first, end, number(1), {neverUnroll(builder.getContext())}};
  return emitFor(builder, steps, sums, [&](Value *step, const Values &values) {
    // All pairs may have guards, which only the loop's own code heeds.
    if (!tiling.hasRows())
      return emitIteration(inner, copies, 0, step, values);
    return combineStep(copies, step, values, [&](const Stage &stage, unsigned index) {
      Copy copy =
          iterationAt(stage.side, nearest(stage.side, valueOf(placeOf(stage.side, index))), step);
      return computeWithSources(stage.value, copy);
    });
  });
}

Values TileEmitter::combineStep(Copies copies, Value *step, const Values &sums, Operands operands) {
  for (const Stage &stage : stages) {
    const Values values(map_range(seq(tiling.sides.at(stage.side).perThread),
                                  [&](unsigned index) { return operands(stage, index); }));
    for (const auto [element, copy] : enumerate(copies))
      copy->given[stage.value] = values[stage.side ? element % columns() : element / columns()];
  }
  Values after = emitIteration(inner, copies, 0, step, sums);
  for (Copy *copy : copies)
    copy->given.clear();
  return after;
}

Values TileEmitter::combine(Copies copies, Value *buffer, Value *first, const Values &sums) {
  const LoopRange steps{number(0),
                        number(tiling.depth),
                        number(1),
                        {tiling.isProduct()
                             ? neverUnroll(builder.getContext())
                             : unrollBy(builder.getContext(), std::min(unrolling, tiling.depth))}};
  return emitFor(builder, steps, sums, [&](Value *step, const Values &values) {
    return combineStep(copies, builder.CreateNSWAdd(first, step), values,
                       [&](const Stage &stage, unsigned index) {
                         return operand(stage, buffer, {step}, placeOf(stage.side, index));
                       });
  });
}

Values TileEmitter::multiply(Value *buffer, Values sums) {
  for (unsigned first = 0; first < tiling.depth; first += Tiling::multipliedSteps)
    for (const Tiling::Term &term : tiling.terms)
      multiplyTerm(term, buffer, first, sums);
  return sums;
}

/// Each call takes two of a thread's rows and two of its columns.
void TileEmitter::multiplyTerm(const Tiling::Term &term, Value *buffer, unsigned first,
                               Values &sums) {
  const Stage &ofRows = stages[term.factors[0]];
  const Stage &ofColumns = stages[tiling.sides[0].values.size() + term.factors[1]];
  const std::array<Index, 2> steps{{{member, first}, {member, first + quadLanes}}};
  std::vector<Values> right(columns() / 2);
  for (const auto [pair, fragment] : enumerate(right)) {
    Index place = placeOf(1, 2 * pair, number(0));
    place.ofLane = builder.CreateNSWAdd(place.ofLane, quad);
    for (const Index step : steps) {
      Value *value = operand(ofColumns, buffer, step, place);
      fragment.push_back(term.isNegated ? builder.CreateFNeg(value) : value);
    }
  }
  Type *type = builder.getDoubleTy();
  Value *part = allocateOnEntry(builder, ArrayType::get(type, 4));
  for (unsigned row = 0; row < rows(); row += 2) {
    Values left{part};
    for (const Index step : steps)
      for (const unsigned half : {0U, 1U})
        left.push_back(operand(ofRows, buffer, step, placeOf(0, row + half)));
    for (const auto [pair, fragment] : enumerate(right)) {
      const auto sumAt = [&](unsigned index) -> Value *& {
        return sums[(size_t{row + (index / 2)} * columns()) + (2 * pair) + (index % 2)];
      };
      for (unsigned index = 0; index < 4; ++index)
        builder.CreateStore(sumAt(index), builder.CreateConstGEP1_32(type, part, index));
      callExternal(builder, "gw_simt_multiply", builder.getVoidTy(),
                   to_vector(concat<Value *const>(left, fragment)))
          ->setConvergent();
      for (unsigned index = 0; index < 4; ++index)
        sumAt(index) = builder.CreateLoad(type, builder.CreateConstGEP1_32(type, part, index));
    }
  }
}

} // namespace gangway
