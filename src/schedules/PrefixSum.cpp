// The schedule for a prefix sum, such as `s = s + a(i); b(i) = s`, over a whole loop or by rows.
//
// The kernel reads and writes each element once. Blocks draw tiles of iterations in order, and for
// each:
//
//     compute what each iteration adds, and scan those terms in shared memory
//     publish the tile's total, and add up the totals that the tiles before it have published
//     run the iterations, each given its sums
//
// The totals form a Fenwick tree with a warp's width for its radix. A tile that ends a group of
// tiles publishes the group's total in place of its own, and each warp reads one level. So the
// order of the additions follows from the trip count alone, and a tile waits only for tiles that
// are already running.
#include "abi/gangway_simt.h"
#include "host/Shape.h"
#include "kernel/Emitter.h"
#include "nest/Operations.h"
#include "schedules/Placement.h"
#include "schedules/Table.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace gangway {
namespace {

/// One thread is as quick over fewer iterations.
constexpr std::int64_t shortestScan = 128;
constexpr size_t mostSums = 4;
/// The body is written out for each of a thread's iterations, up to this many instructions in all.
constexpr size_t mostWrittenOut = 2000;
/// Rows that lie across memory, or whose loop says `vector`, are left to a thread each unless there
/// are at most this many for each multiprocessor.
constexpr std::int64_t fewRows = 8;

struct Scan {
  const CountedLoop *loop;
  Band rows{}; ///< The parallel loops around it, if there are any.
  /// What computes the sums that the next iteration starts from. All else may wait for their
  /// values.
  SetVector<Instruction *> slice{};
  Tests tests{};
};

std::uint64_t bytesOf(const PHINode *sum) { return sum->getType()->getScalarSizeInBits() / 8; }

/// Tells whether each value that a loop carries is only added to, by terms that depend on none.
class SumChecker {
public:
  explicit SumChecker(const CountedLoop &loop) : loop(loop) {
    dependent.insert_range(loop.carried());
    for (size_t next = 0; next < dependent.size(); ++next)
      for (User *user : dependent[next]->users())
        if (loop.defines(user))
          dependent.insert(user);
  }

  /// Whether `value` is `sum` plus such terms, perhaps under conditions.
  bool continues(Value *value, const PHINode &sum) {
    auto *step = dyn_cast<Instruction>(value);
    if (!dependent.contains(value) || step->getParent() == loop.cycle->getHeader())
      return value == &sum;
    const auto [known, isNew] = steps.try_emplace(step, &sum);
    if (!isNew)
      return known->second == &sum;
    const auto through = [&](std::initializer_list<unsigned> operands) {
      return all_of(step->operands(), [&](const Use &use) {
        return is_contained(operands, use.getOperandNo()) ? continues(use, sum)
                                                          : !dependent.contains(use);
      });
    };
    if (isOperation(step, Operation::Fold))
      return static_cast<Fold>(numberOf(*cast<CallInst>(step))) == Fold::Add &&
             through({dependent.contains(step->getOperand(1)) ? 1U : 2U});
    if (const auto *call = dyn_cast<IntrinsicInst>(step))
      return is_contained({Intrinsic::fmuladd, Intrinsic::fma}, call->getIntrinsicID()) &&
             through({2});
    switch (step->getOpcode()) {
    case Instruction::Add:
    case Instruction::FAdd: return through({dependent.contains(step->getOperand(0)) ? 0U : 1U});
    case Instruction::Sub:
    case Instruction::FSub: return through({0});
    case Instruction::FPExt:
    case Instruction::FPTrunc:
    case Instruction::SExt:
    case Instruction::ZExt:
    case Instruction::Trunc:
      return step->getType()->getScalarSizeInBits() >= sum.getType()->getScalarSizeInBits() &&
             through({0});
    case Instruction::Select: return through({1, 2});
    case Instruction::PHI:
      return all_of(step->operand_values(), [&](Value *each) { return continues(each, sum); });
    default: return false;
    }
  }

  /// Whether `instruction` depends on a sum in some other way than those that `continues` has seen.
  [[nodiscard]] bool needsSum(Instruction *instruction) const {
    return dependent.contains(instruction) && !steps.contains(instruction);
  }

private:
  const CountedLoop &loop;
  SetVector<Value *> dependent;
  DenseMap<const Instruction *, const PHINode *> steps;
};

/// All that the next sums come from within an iteration, with the branches of the items that hold
/// it.
SetVector<Instruction *> sliceOf(const CountedLoop &loop) {
  SetVector<Instruction *> slice;
  const auto add = [&](Value *value) {
    if (auto *each = dyn_cast<Instruction>(value);
        each && loop.defines(each) && each->getParent() != loop.cycle->getHeader())
      slice.insert(each);
  };
  for (const PHINode *sum : loop.carried())
    add(loop.next(sum));
  // The slice grows as it is walked.
  for (size_t next = 0; next < slice.size();) {
    Instruction *member = slice[next++];
    for_each(member->operand_values(), add);
    for (const Item &item : loop.body)
      if (item.blocks.size() > 1 && is_contained(item.blocks, member->getParent()))
        for (BasicBlock *block : item.blocks)
          add(block->getTerminator());
  }
  return slice;
}

/// Whether the slice can run ahead of the rest of its iteration, which only stores plain values.
bool canRunAhead(const Variant &variant, const Scan &scan) {
  const Memory &memory = variant.facts->memory;
  std::vector<const Access *> writes;
  for (const Item &item : scan.loop->body)
    for (Instruction *each : item.instructions()) {
      if (hasEffect(*each) && !isa<StoreInst>(each))
        return false;
      for (const Access *access : memory.of(each)) {
        const auto feeds = [&](const Access *write) {
          return memory.conflict(*write, *access, variant.assume);
        };
        if (!access->isPlain() || access->object->kind == Object::Kind::Private ||
            (scan.slice.contains(each) && any_of(writes, feeds)))
          return false;
        if (access->writes)
          writes.push_back(access);
      }
    }
  return true;
}

/// Whether a term takes so long that it should not be computed for nothing, past the end of a row.
bool hasCostlyTerms(const Scan &scan) {
  constexpr size_t mostCheap = 32;
  return scan.slice.size() > mostCheap || any_of(scan.slice, [](const Instruction *each) {
           const auto *call = dyn_cast<CallInst>(each);
           return call ? call->getIntrinsicID() != Intrinsic::fmuladd
                       : each->isIntDivRem() || each->isFPDivRem();
         });
}

size_t sizeOf(const CountedLoop &loop) {
  size_t size = 0;
  for (const BasicBlock *block : loop.cycle->blocks())
    size += block->size();
  return size;
}

std::optional<Scan> findScan(const Variant &variant, const CountedLoop &loop) {
  Facts &facts = *variant.facts;
  const std::vector<PHINode *> sums = loop.carried();
  const Polynomial trips = facts.host.tripsOf(loop);
  // A loop that the user has kept in order has no reason in its verdict.
  if (variant.of(loop).reason.empty() || sums.empty() || sums.size() > mostSums ||
      !loop.cycle->isInnermost() || !loop.arrayReductions.empty() || !facts.host.has(trips) ||
      trips.asConstant().value_or(shortestScan) < shortestScan || 3 * sizeOf(loop) > mostWrittenOut)
    return std::nullopt;
  SumChecker checker(loop);
  const auto isSum = [&](const PHINode *sum) {
    const Type *type = sum->getType();
    // A recurrence through an array, as in `b(i) = b(i-1) + a(i)`, keeps the rounding of its order.
    const bool isReal = (type->isFloatTy() || type->isDoubleTy()) && !hasTag(sum, tags::forwarded);
    return (isReal || type->isIntegerTy(32) || type->isIntegerTy(64)) &&
           checker.continues(loop.next(sum), *sum);
  };
  if (!all_of(sums, isSum))
    return std::nullopt;
  Scan scan{.loop = &loop, .slice = sliceOf(loop)};
  if (any_of(scan.slice, [&](Instruction *each) { return checker.needsSum(each); }) ||
      !canRunAhead(variant, scan) ||
      findDependence(facts, facts.memory.in(loop), {loop, Iterations::Order::Different},
                     variant.assume, scan.tests))
    return std::nullopt;
  return scan;
}

/// The thread that ends a row runs the code after it, while other tiles may still be at work.
bool canEndRowsEarly(const Variant &variant, const Scan &scan) {
  const Memory &memory = variant.facts->memory;
  std::vector<const Access *> after;
  for (const Item &item : itemsAfterChild(*scan.rows.back()))
    for (const Instruction *each : item.instructions())
      append_range(after, memory.of(each));
  return all_of(memory.in(*scan.rows.front()), [&](const Access *other) {
    return is_contained(after, other) || none_of(after, [&](const Access *access) {
             return memory.conflict(*access, *other, variant.assume);
           });
  });
}

/// The size of a tile, and the launch's cleared memory. That holds the number of the next tile, a
/// count of the blocks that have ended, the last sums, and then a slot for each tile.
struct Tiles {
  static constexpr std::uint64_t nextTile = 0, endedBlocks = 8, lastSums = 16;
  static constexpr std::uint64_t slots = lastSums + (mostSums * sizeof(std::uint64_t));
  /// Each word of a slot has 32 bits of a total and a flag, so that no fence need order them.
  static constexpr unsigned payloadBits = 32;

  unsigned threads;
  unsigned perThread; ///< Odd, so that the runs of a warp's lanes start in different banks.
  std::uint64_t slotBytes;

  [[nodiscard]] std::int64_t size() const { return std::int64_t{threads} * perThread; }
};

class ScanEmitter : public Emitter {
public:
  ScanEmitter(const KernelJob &job, const Scan &scan, const Tiles &tiles)
      : Emitter(job), scan(scan), loop(*scan.loop), tiles(tiles), sums(loop.carried()),
        block(threads.axes()), warps(tiles.threads / gpu.warpSize),
        digitBits(Log2_32(gpu.warpSize)) {}

protected:
  void emitLoop(const CountedLoop &top, Copies copies, Axes group) override {
    if (&top != (scan.rows.empty() ? &loop : scan.rows.front())) {
      Emitter::emitLoop(top, copies, group);
      return;
    }
    locate(*loop.cycle->getHeader()->getTerminator());
    start();
    Value *all = tilesOfRow;
    for (const CountedLoop *each : scan.rows)
      all = builder.CreateMul(all, compute(facts.host.tripsOf(*each)));
    emitUntil([&] {
      Value *drawn = drawTile();
      Value *isPastEnd = builder.CreateICmpSGE(drawn, all);
      emitWhen(builder, builder.CreateNot(isPastEnd), [&] { emitTile(*copies.front(), drawn); });
      return isPastEnd;
    });
    if (scan.rows.empty())
      goOnInLastBlock(*copies.front());
  }

  void emitInstruction(Instruction &original, Copy &copy, Axes group) override {
    if (isSlicing && !scan.slice.contains(&original))
      return;
    Emitter::emitInstruction(original, copy, group);
    // A term by itself may overflow where the user's sum does not.
    if (auto *made = dyn_cast_or_null<BinaryOperator>(copy.values.lookup(&original));
        made && isSlicing && !made->getType()->isFloatingPointTy())
      made->dropPoisonGeneratingFlags();
  }

private:
  Value *number(std::int64_t value) { return builder.getInt64(value); }
  Value *plus(Value *value, std::int64_t more) { return builder.CreateNSWAdd(value, number(more)); }
  Value *times(Value *value, std::int64_t by) { return builder.CreateNSWMul(value, number(by)); }

  /// A `Values` holds one value for each sum, here and in the helpers below.
  Values forEachSum(function_ref<Value *(size_t)> make) {
    return Values(map_range(seq(sums.size()), make));
  }
  Values zeros() {
    return forEachSum(
        [&](size_t sum) { return Reducer(Fold::Add, sums[sum]->getType()).identity(); });
  }
  Values add(const Values &left, const Values &right) {
    return forEachSum([&](size_t sum) {
      return Reducer(Fold::Add, sums[sum]->getType()).combine(builder, left[sum], right[sum]);
    });
  }
  Values choose(Value *condition, const Values &ifTrue, const Values &ifFalse) {
    return forEachSum(
        [&](size_t sum) { return builder.CreateSelect(condition, ifTrue[sum], ifFalse[sum]); });
  }
  Values shuffle(int mode, const Values &values, unsigned operand) {
    return forEachSum(
        [&](size_t sum) { return threads.shuffle(block, mode, values[sum], number(operand)); });
  }
  Values load(const Values &arrays, Value *index) {
    return forEachSum([&](size_t sum) {
      Type *type = sums[sum]->getType();
      return builder.CreateLoad(type, builder.CreateInBoundsGEP(type, arrays[sum], index));
    });
  }
  void store(const Values &arrays, Value *index, const Values &values) {
    for (const auto [array, value] : zip_equal(arrays, values))
      builder.CreateStore(value, builder.CreateInBoundsGEP(value->getType(), array, index));
  }
  Values sharedArrays(std::uint64_t length) {
    return forEachSum([&](size_t sum) { return threads.blockMemory(length * bytesOf(sums[sum])); });
  }

  /// Repeats `body` until it returns true.
  void emitUntil(function_ref<Value *()> body) {
    BasicBlock *again = BasicBlock::Create(into.getContext(), "again", &into);
    BasicBlock *after = BasicBlock::Create(into.getContext(), "after", &into);
    builder.CreateBr(again);
    builder.SetInsertPoint(again);
    Value *isDone = body();
    builder.CreateCondBr(isDone, after, again);
    builder.SetInsertPoint(after);
  }

  void start() {
    thread = threads.rank(block);
    warp = builder.CreateLShr(thread, digitBits);
    lane = builder.CreateAnd(thread, gpu.warpSize - 1);
    // A warp takes neighbouring iterations together, and all of its share in a row.
    firstPlace =
        builder.CreateNSWAdd(times(warp, std::int64_t{gpu.warpSize} * tiles.perThread), lane);
    workspace = read(Input::Kind::Partials);
    trips = compute(facts.host.tripsOf(loop));
    tilesOfRow = builder.CreateUDiv(plus(trips, tiles.size() - 1), number(tiles.size()));
    running = sharedArrays(tiles.size() + 1);
    ofWarps = sharedArrays(warps);
    ofLevels = sharedArrays(warps);
    emitWhen(builder, threads.isLeader(block), [&] { store(running, number(0), zeros()); });
  }

  /// Takes the next tile for this block. The barriers also keep the last tile's use of shared
  /// memory apart from the next one's.
  Value *drawTile() {
    const auto draw = [&] {
      return Values{builder.CreateAtomicRMW(AtomicRMWInst::Add,
                                            offsetBy(builder, workspace, Tiles::nextTile),
                                            number(1), Align(8), AtomicOrdering::Monotonic)};
    };
    return threads.broadcast(block, emitIf(builder, threads.isLeader(block), draw,
                                           [&] { return Values{number(0)}; })[0]);
  }

  void emitTile(Copy row, Value *drawn) {
    tile = drawn;
    if (!scan.rows.empty()) {
      tile = builder.CreateURem(drawn, tilesOfRow);
      Value *rest = builder.CreateUDiv(drawn, tilesOfRow);
      for (const CountedLoop *each : reverse(drop_begin(scan.rows))) {
        Value *count = compute(facts.host.tripsOf(*each));
        row.values[each->counter] = builder.CreateURem(rest, count);
        rest = builder.CreateUDiv(rest, count);
      }
      row.values[scan.rows.front()->counter] = rest;
    }
    for (const CountedLoop *each : scan.rows)
      emitItems(itemsBeforeChild(*each), &row, 0);
    firstSlot = builder.CreateSub(drawn, tile);
    tileStart = times(tile, tiles.size());
    // The row's last iteration is never in a tile that counts as full.
    Value *isFull = builder.CreateICmpSLT(plus(tileStart, tiles.size()), trips);
    emitIf(
        builder, isFull, [&] { return stageTerms(row, true); },
        [&] { return stageTerms(row, false); });
    const Values initial = choose(builder.CreateIsNull(tile), forEachSum([&](size_t sum) {
                                    return builder.CreateFreeze(row[loop.before(sums[sum])]);
                                  }),
                                  zeros());
    const Values before = add(scanTile(initial), initial);
    emitIf(
        builder, isFull, [&] { return runFullTile(row, before); },
        [&] { return runLastTile(row, before); });
  }

  Value *placeOf(unsigned step) { return plus(firstPlace, std::int64_t{step} * gpu.warpSize); }

  /// This thread's iterations of the tile. In one that is not full, those past the end repeat the
  /// last.
  std::deque<Copy> iterationsOf(const Copy &row, bool isFull) {
    Value *first = builder.CreateNSWAdd(tileStart, firstPlace);
    std::deque<Copy> all(tiles.perThread, row);
    for (const auto [step, copy] : enumerate(all)) {
      const auto shift = static_cast<std::int64_t>(step * gpu.warpSize);
      Value *counter = plus(first, shift);
      if (isFull)
        copy.shifted[loop.counter] = {first, shift};
      else
        counter = builder.CreateBinaryIntrinsic(Intrinsic::smin, counter, plus(trips, -1));
      copy.values[loop.counter] = counter;
    }
    return all;
  }

  /// Runs the slice of each iteration from sums of zero, which leaves what the iteration adds.
  std::vector<Values> termsOf(std::deque<Copy> iterations) {
    const SaveAndRestore slicing(isSlicing, true);
    for (Copy &copy : iterations) {
      for (const Item &item : loop.body)
        for (Instruction *each : item.instructions())
          if (!each->getType()->isVoidTy())
            copy.values[each] = PoisonValue::get(each->getType());
      for (const auto [sum, zero] : zip_equal(sums, zeros()))
        copy.values[sum] = zero;
    }
    for (const Item &item : loop.body)
      if (any_of(item.instructions(), [&](Instruction *each) { return scan.slice.contains(each); }))
        emitItem(item, to_vector(make_pointer_range(iterations)), 0);
    std::vector<Values> terms;
    terms.reserve(iterations.size());
    for (const Copy &copy : iterations)
      terms.push_back(
          forEachSum([&](size_t sum) { return builder.CreateFreeze(copy[loop.next(sums[sum])]); }));
    return terms;
  }

  /// Puts the tile's terms in shared memory, with all their loads in flight at once. Those past the
  /// end of a row may be anything, since no iteration and no tile follows them.
  Values stageTerms(const Copy &row, bool isFull) {
    if (!isFull && hasCostlyTerms(scan))
      return stageOneByOne(row);
    for (const auto [step, terms] : enumerate(termsOf(iterationsOf(row, isFull))))
      store(running, plus(placeOf(step), 1), terms);
    return {};
  }

  Values stageOneByOne(const Copy &row) {
    const LoopRange places{firstPlace,
                           placeOf(tiles.perThread),
                           number(gpu.warpSize),
                           {neverUnroll(into.getContext())}};
    return emitFor(builder, places, {}, [&](Value *place, const Values &) {
      Copy copy = row;
      Value *counter = copy.values[loop.counter] = builder.CreateNSWAdd(tileStart, place);
      store(running, plus(place, 1),
            emitIf(
                builder, builder.CreateICmpSLT(counter, trips),
                [&] { return termsOf({copy}).front(); }, [&] { return zeros(); }));
      return Values();
    });
  }

  /// Turns the staged terms into the tile's own running sums, and returns the total of the tiles
  /// before it. The first tile publishes `initial` with its total.
  Values scanTile(const Values &initial) {
    threads.warpBarrier();
    Value *run = plus(times(thread, tiles.perThread), 1);
    Values sum = load(running, run);
    for (unsigned step = 1; step < tiles.perThread; ++step)
      sum = add(sum, load(running, plus(run, step)));
    for (unsigned distance = 1; distance < gpu.warpSize; distance *= 2)
      sum = choose(builder.CreateICmpUGE(lane, number(distance)),
                   add(shuffle(GW_SHUFFLE_UP, sum, distance), sum), sum);
    emitWhen(builder, builder.CreateICmpEQ(lane, number(gpu.warpSize - 1)),
             [&] { store(ofWarps, warp, sum); });
    sum = choose(builder.CreateIsNull(lane), zeros(), shuffle(GW_SHUFFLE_UP, sum, 1));
    threads.barrier(block);

    Values total = zeros();
    Values ofEarlierWarps = total;
    for (unsigned each = 0; each < warps; ++each) {
      ofEarlierWarps = choose(builder.CreateICmpEQ(warp, number(each)), total, ofEarlierWarps);
      total = add(total, load(ofWarps, number(each)));
    }
    total = add(initial, total);
    Value *levelsEnded = builder.CreateUDiv(
        builder.CreateBinaryIntrinsic(Intrinsic::cttz, builder.CreateNot(tile), builder.getFalse()),
        number(digitBits));
    emitWhen(builder, builder.CreateAnd(threads.isLeader(block), builder.CreateIsNull(levelsEnded)),
             [&] { publish(total); });
    sum = add(ofEarlierWarps, sum);
    for (unsigned step = 0; step < tiles.perThread; ++step) {
      sum = add(sum, load(running, plus(run, step)));
      store(running, plus(run, step), sum);
    }

    const Values ofLevel = lookBack(warp);
    emitWhen(builder, builder.CreateIsNull(lane), [&] { store(ofLevels, warp, ofLevel); });
    emitWhen(builder,
             builder.CreateAnd(builder.CreateIsNull(warp), builder.CreateIsNotNull(levelsEnded)),
             [&] {
               const Values ofGroup = emitFor(
                   builder, {number(1), levelsEnded, number(1), {neverUnroll(into.getContext())}},
                   add(ofLevel, total),
                   [&](Value *level, const Values &later) { return add(lookBack(level), later); });
               emitWhen(builder, builder.CreateIsNull(lane), [&] { publish(ofGroup); });
             });
    threads.barrier(block);
    Values before = zeros();
    for (unsigned level = warps; level-- > 0;)
      before = add(before, load(ofLevels, number(level)));
    return before;
  }

  /// For a whole warp: the total of the earlier groups of this level, within the next larger group.
  Values lookBack(Value *level) {
    Value *bits = times(level, digitBits);
    Value *group = builder.CreateLShr(tile, bits);
    Value *digit = builder.CreateAnd(group, gpu.warpSize - 1);
    Value *sibling = builder.CreateAdd(builder.CreateSub(group, digit), lane);
    Values sum = emitIf(
        builder, builder.CreateICmpULT(lane, digit),
        [&] { return await(plus(builder.CreateShl(plus(sibling, 1), bits), -1)); },
        [&] { return zeros(); });
    for (unsigned distance = 1; distance < gpu.warpSize; distance *= 2)
      sum = add(sum, shuffle(GW_SHUFFLE_XOR, sum, distance));
    return sum;
  }

  /// Visits each word of the slot of `owner`, with its sum and the place of its bits in that.
  void forEachWord(Value *owner, function_ref<void(Value *, size_t, unsigned)> visit) {
    Value *slot = builder.CreatePtrAdd(
        workspace, builder.CreateMul(builder.CreateAdd(firstSlot, owner), number(tiles.slotBytes)));
    std::uint64_t offset = Tiles::slots;
    for (const auto [index, sum] : enumerate(sums))
      for (unsigned bit = 0; bit < 8 * bytesOf(sum); bit += Tiles::payloadBits) {
        visit(offsetBy(builder, slot, offset), index, bit);
        offset += sizeof(std::uint64_t);
      }
  }

  Type *bitsOf(size_t sum) { return builder.getIntNTy(8 * bytesOf(sums[sum])); }

  void publish(const Values &totals) {
    forEachWord(tile, [&](Value *word, size_t sum, unsigned bit) {
      Value *bits = builder.CreateLShr(builder.CreateBitCast(totals[sum], bitsOf(sum)), bit);
      Value *payload = builder.CreateZExt(
          builder.CreateTrunc(bits, builder.getIntNTy(Tiles::payloadBits)), builder.getInt64Ty());
      builder.CreateStore(builder.CreateOr(payload, std::uint64_t{1} << Tiles::payloadBits), word,
                          true);
    });
  }

  Values await(Value *owner) {
    Values bits = forEachSum([&](size_t sum) { return Constant::getNullValue(bitsOf(sum)); });
    emitUntil([&] {
      Value *flags = number(-1);
      forEachWord(owner, [&](Value *word, size_t sum, unsigned bit) {
        Value *found = builder.CreateLoad(builder.getInt64Ty(), word, true);
        Value *payload = builder.CreateZExt(
            builder.CreateTrunc(found, builder.getIntNTy(Tiles::payloadBits)), bitsOf(sum));
        bits[sum] = builder.CreateOr(builder.CreateShl(payload, bit), bits[sum]);
        flags = builder.CreateAnd(found, flags);
      });
      return builder.CreateIsNotNull(builder.CreateLShr(flags, Tiles::payloadBits));
    });
    return forEachSum(
        [&](size_t sum) { return builder.CreateBitCast(bits[sum], sums[sum]->getType()); });
  }

  /// Returns the sums that the iteration at `place` starts from. It is also given those that it
  /// ends with, so it need not load its terms again.
  Values giveSums(Copy &copy, Value *place, const Values &before) {
    for (const auto [sum, after] : zip_equal(sums, add(before, load(running, plus(place, 1)))))
      copy.given[loop.next(sum)] = after;
    return add(before, load(running, place));
  }

  Values runFullTile(const Copy &row, const Values &before) {
    std::deque<Copy> all = iterationsOf(row, true);
    Values carried;
    for (const auto [step, copy] : enumerate(all))
      carried.append(giveSums(copy, placeOf(step), before));
    emitBody(loop, to_vector(make_pointer_range(all)), 0, carried);
    return {};
  }

  Values runLastTile(const Copy &row, const Values &before) {
    Value *count = builder.CreateSub(trips, tileStart);
    Value *end = builder.CreateBinaryIntrinsic(Intrinsic::smin, count, placeOf(tiles.perThread));
    emitFor(builder, {firstPlace, end, number(gpu.warpSize), {neverUnroll(into.getContext())}}, {},
            [&](Value *place, const Values &) {
              Copy copy = row;
              const Values last =
                  emitIteration(loop, &copy, 0, builder.CreateNSWAdd(tileStart, place),
                                giveSums(copy, place, before));
              emitWhen(builder, builder.CreateICmpEQ(plus(place, 1), count),
                       [&] { endRow(copy, last); });
              return Values();
            });
    return {};
  }

  Value *lastSumAt(size_t sum) {
    return offsetBy(builder, workspace, Tiles::lastSums + (sum * sizeof(std::uint64_t)));
  }

  void endRow(Copy &copy, const Values &last) {
    for (const auto [index, sum, value] : enumerate(sums, last)) {
      copy.values[sum] = value;
      if (scan.rows.empty())
        builder.CreateStore(value, lastSumAt(index), true);
    }
    if (!scan.rows.empty())
      emitItems(itemsAfterChild(*scan.rows.back()), &copy, 0);
  }

  /// One thread runs the serial code after the loop, and sees all that the loop has stored.
  void goOnInLastBlock(Copy &top) {
    Value *isLast = threads.isLast(block, offsetBy(builder, workspace, Tiles::endedBlocks),
                                   threads.gangCount());
    emitReturnUnless(builder, builder.CreateAnd(isLast, threads.isLeader(block)));
    for (const auto [index, sum] : enumerate(sums))
      top.values[sum] = builder.CreateLoad(sum->getType(), lastSumAt(index), true);
  }

  const Scan &scan;
  const CountedLoop &loop;
  const Tiles &tiles;
  std::vector<PHINode *> sums;
  Axes block;
  unsigned warps, digitBits;
  bool isSlicing = false;
  Value *thread = nullptr, *warp = nullptr, *lane = nullptr;
  Value *firstPlace = nullptr; ///< In a tile, of this thread's first iteration.
  Value *workspace = nullptr, *trips = nullptr, *tilesOfRow = nullptr;
  Value *tile = nullptr;      ///< Its number in its row.
  Value *firstSlot = nullptr; ///< That of the row's first tile.
  Value *tileStart = nullptr;
  /// In shared memory: a zero and then a value for each iteration of the tile, each warp's total,
  /// and the total that each level of the tree has for the tiles before this one.
  Values running, ofWarps, ofLevels;
};

Layout layoutOf(const Scan &scan, const Tiles &tiles) {
  Layout layout;
  layout.threadAxes = axisBit(0);
  layout.blockThreads = tiles.threads;
  for (const CountedLoop *row : scan.rows)
    layout.loops[row].spread = {{Dimension::Of::Block, 0}};
  LoopLayout &placed = layout.loops[scan.loop];
  placed.spread = {{Dimension::Of::Block, 0}, {Dimension::Of::Thread, 0}};
  placed.acrossGangs = true;
  return layout;
}

class ScanSchedule : public Schedule {
public:
  /// The schedule suits rows of at least `shortest` iterations.
  ScanSchedule(const Scan &scan, const Tiles &tiles, std::int64_t shortest)
      : Schedule(layoutOf(scan, tiles)), scan(scan), tiles(tiles), shortest(shortest) {
    tests = scan.tests;
  }

  [[nodiscard]] std::string name() const override { return isShort() ? "scan_short" : "scan"; }
  void emit(const KernelJob &job) const override { ScanEmitter(job, scan, tiles).run(); }

  [[nodiscard]] std::vector<std::string> describe() const override {
    if (!isShort())
      return {};
    const std::vector<PHINode *> sums = scan.loop->carried();
    SetVector<std::string, std::vector<std::string>, std::set<std::string>> names;
    for (const PHINode *sum : sums)
      names.insert(variableName(*sum));
    const bool rounds =
        any_of(sums, [](const PHINode *sum) { return sum->getType()->isFloatingPointTy(); });
    return {formatv("If long, the loop at line {0} runs as a parallel prefix sum of {1}{2}",
                    scan.loop->location.line, join(names, ","),
                    rounds ? ", which reorders the additions" : "")};
  }

  Value *suits(ShapeBuilder &host) const override {
    IRBuilderBase &builder = host.builder;
    Value *rows = rowsOf(host);
    Value *suits = builder.CreateAnd(host.isAtLeast(host.trips(*scan.loop), shortest),
                                     host.isAtLeast(rows, 1));
    if (all_of(scan.rows, [&](const CountedLoop *row) {
          return !clausesOf(*row).vector && scatterOf(host.facts, *scan.loop, *scan.loop) <
                                                scatterOf(host.facts, *row, *scan.loop);
        }))
      return suits;
    return builder.CreateAnd(suits, builder.CreateICmpSLE(rows, host.blocksToFill(fewRows)));
  }

  /// Blocks draw tiles until none is left, so one wave of them is enough.
  LaunchShape shape(ShapeBuilder &host) const override {
    IRBuilderBase &builder = host.builder;
    Value *count = builder.CreateMul(
        rowsOf(host), host.divideUp(host.trips(*scan.loop), host.number(tiles.size())));
    LaunchShape shape = host.finish();
    shape.work[0] = builder.CreateMul(count, host.number(tiles.threads));
    shape.rounds = host.number(INT32_MAX);
    shape.clearedBytes = builder.CreateAdd(builder.CreateMul(count, host.number(tiles.slotBytes)),
                                           host.number(Tiles::slots));
    return shape;
  }

private:
  [[nodiscard]] bool isShort() const { return shortest == shortestScan; }
  Value *rowsOf(ShapeBuilder &host) const {
    Value *rows = host.number(1);
    for (const CountedLoop *row : scan.rows)
      rows = host.builder.CreateMul(rows, host.trips(*row));
    return rows;
  }

  Scan scan;
  Tiles tiles;
  std::int64_t shortest;
};

Schedules match(const Variant &variant, const KernelPlan &kernel) {
  Facts &facts = *variant.facts;
  const Band rows = kernel.shared ? bandFrom(facts, variant, *kernel.shared) : Band();
  const CountedLoop *loop =
      rows.empty() ? kernel.claimed : soleInnerLoop(facts, variant, *rows.back());
  std::optional<Scan> scan =
      variant.claimed.contains(loop) ? findScan(variant, *loop) : std::nullopt;
  if (!scan)
    return {};
  scan->rows = rows;
  if (!rows.empty() && (!isPlainBand(facts, rows) || !canEndRowsEarly(variant, *scan)))
    return {};

  const GpuModel &gpu = facts.nest.region.machine.gpu;
  std::uint64_t bytes = 0;
  for (const PHINode *sum : loop->carried())
    bytes += bytesOf(sum);
  const auto tilesOf = [&](unsigned warps, std::uint64_t most) {
    // Speed follows from the bytes in flight, which shared memory limits. On an H200, 13 doubles
    // for each thread take 11% longer than 21.
    const unsigned threads = warps * gpu.warpSize;
    most =
        std::min({most, gpu.sharedBytes * 7 / 8 / bytes / threads, mostWrittenOut / sizeOf(*loop)});
    return Tiles{threads, static_cast<unsigned>(most - 1) | 1, 2 * bytes};
  };
  // The short schedule's two warps read two levels, which is plenty for what the long one leaves
  // it.
  const Tiles large = tilesOf(8, 31);
  const Tiles small = tilesOf(2, 9);
  Schedules found;
  found.push_back(std::make_unique<ScanSchedule>(*scan, large, large.size() * 3 / 4));
  found.push_back(std::make_unique<ScanSchedule>(*scan, small, shortestScan));
  return found;
}

bool claims(const Variant &variant, const CountedLoop &loop) {
  return findScan(variant, loop).has_value();
}

} // namespace

const ScheduleKind schedules::prefixSum{.isSpecial = true, .match = match, .claims = claims};

} // namespace gangway
