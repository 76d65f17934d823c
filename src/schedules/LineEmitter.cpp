// Emits the kernel of a LinePlan. The windows of a sweep are variables, which become registers.
#include "kernel/Emitter.h"
#include "schedules/Lines.h"

using namespace llvm;

namespace gangway {
namespace {

using Kind = Staging::Kind;

/// So many iterations of a loop that is no sweep wait for their scratch together.
constexpr unsigned unrollingOverScratch = 8;

class LineEmitter : public Emitter {
public:
  LineEmitter(const KernelJob &job, const LinePlan &plan) : Emitter(job), plan(plan) {}

protected:
  Values emitShare(const CountedLoop &loop, Copies copies, Axes group,
                   const Values &carried) override {
    if (&loop == kernel.shared)
      return emitWarps(*copies.front());
    if (sweep)
      return writeOut(loop, copies, group, carried);
    if (const StagedSweep *found = sweepAt(&loop))
      return emitSweep(*found, *copies.front(), carried);
    if (!loop.children.empty() || isShort(facts, loop) ||
        none_of(facts.memory.in(loop), [&](const Access *each) { return scratchOf(*each); }))
      return Emitter::emitShare(loop, copies, group, carried);
    const LoopRange steps{number(0),
                          iterationsOf(loop, *copies.front()),
                          number(1),
                          {unrollBy(into.getContext(), unrollingOverScratch)}};
    return emitFor(builder, steps, carried, [&](Value *index, const Values &values) {
      return emitIteration(loop, copies, group, index, values);
    });
  }

  void emitInstruction(Instruction &original, Copy &copy, Axes group) override {
    const Sweep::Slot *slot = slotOf(original, copy);
    if (!slot) {
      Emitter::emitInstruction(original, copy, group);
      return;
    }
    locate(original);
    const Stream &stream = sweep->streams[slot->stream];
    Value *variable = windows[slot->stream][slot->place];
    if (auto *store = dyn_cast<StoreInst>(&original)) {
      builder.CreateAlignedStore(copy[store->getValueOperand()], variable, stream.alignment);
      if (stream.deferred.empty())
        clone(original, copy);
      return;
    }
    const auto fromWindow = [&] {
      return Values{builder.CreateAlignedLoad(original.getType(), variable, stream.alignment)};
    };
    Value *element = plus(copy[sweep->loop->counter], slot->place);
    const Values value = stream.certain.contains(slot->place)
                             ? fromWindow()
                             : emitIf(builder, exists(stream, element), fromWindow,
                                      [&] { return Values{clone(original, copy)}; });
    copy.values[&original] = value.front();
  }

  Value *privateAddress(const Access &access, const Copy &copy) override {
    Value *elsewhere = Emitter::privateAddress(access, copy);
    const Scratch *scratch = scratchOf(access);
    if (!scratch)
      return elsewhere;
    Value *offset = offsetOf(access, copy);
    Value *shared =
        builder.CreatePtrAdd(offsetBy(builder, ring, scratch->offset),
                             builder.CreateAdd(times(lane, access.bytes),
                                               builder.CreateMul(offset, number(plan.lines))));
    if (scratch->isWhole)
      return shared;
    return builder.CreateSelect(builder.CreateICmpULT(offset, number(scratch->bytes)), shared,
                                elsewhere ? elsewhere
                                          : copy[getLoadStorePointerOperand(access.at)]);
  }

private:
  Value *number(std::uint64_t value) { return builder.getInt64(value); }
  Value *plus(Value *value, std::int64_t more) {
    return builder.CreateNSWAdd(value, builder.getInt64(more));
  }
  Value *times(Value *value, std::uint64_t factor) {
    return builder.CreateNSWMul(value, number(factor));
  }

  const StagedSweep *sweepAt(const CountedLoop *loop) const {
    const auto found = find_if(plan.sweeps, [&](const Sweep &each) { return each.loop == loop; });
    return found == plan.sweeps.end() ? nullptr : &*found;
  }

  const Scratch *scratchOf(const Access &access) const {
    const auto found =
        find_if(plan.scratch, [&](const Scratch &each) { return each.object == access.object; });
    return found == plan.scratch.end() ? nullptr : &*found;
  }

  const Sweep::Slot *slotOf(const Instruction &original, const Copy &copy) const {
    if (!sweep || !isa<LoadInst, StoreInst>(original))
      return nullptr;
    Sweep::Instance instance{&original, {}};
    for (const CountedLoop *loop = nest.loopOf(original.getParent()); loop != sweep->loop;
         loop = loop->parent)
      instance.second.insert(instance.second.begin(),
                             cast<ConstantInt>(copy[loop->counter])->getSExtValue());
    const auto found = sweep->slots.find(instance);
    return found == sweep->slots.end() ? nullptr : &found->second;
  }

  // The lines of a warp.

  Values emitWarps(Copy &copy) {
    ring = createSharedMemory(builder, plan.sharedBytes);
    lane = threads.index({Dimension::Of::Thread, 0});
    builder.CreateAssumption(builder.CreateICmpULT(lane, number(gpu.warpSize)));
    const auto countOf = [&](const CountedLoop *loop) {
      return builder.CreateBinaryIntrinsic(Intrinsic::smax, compute(facts.host.tripsOf(*loop)),
                                           number(0));
    };
    Value *row = countOf(plan.across);
    Value *warpsOfRow = builder.CreateUDiv(plus(row, plan.lines - 1), number(plan.lines));
    Band others(plan.band.rbegin(), plan.band.rend());
    erase(others, plan.across);
    Value *warps = warpsOfRow;
    for (const CountedLoop *loop : others)
      warps = builder.CreateMul(warps, countOf(loop));
    const Dimension blocks{Dimension::Of::Block, 0};
    const LoopRange steps{
        threads.index(blocks), warps, threads.size(blocks), {neverUnroll(into.getContext())}};
    return emitFor(builder, steps, {}, [&](Value *warp, const Values &) {
      Value *count = warpsOfRow;
      const auto nextDigit = [&](bool isLast) {
        Value *digit = isLast ? warp : builder.CreateURem(warp, count);
        warp = builder.CreateUDiv(warp, count);
        return digit;
      };
      firstLine = times(nextDigit(others.empty()), plan.lines);
      for (const CountedLoop *loop : others) {
        count = countOf(loop);
        copy.values[loop->counter] = nextDigit(loop == others.back());
      }
      lineCount = builder.CreateBinaryIntrinsic(Intrinsic::smin, builder.CreateSub(row, firstLine),
                                                number(plan.lines));
      emitLine(copy);
      return Values();
    });
  }

  void emitLine(Copy &copy) {
    hasLine = builder.CreateICmpSLT(lane, lineCount);
    copy.values[plan.across->counter] =
        builder.CreateNSWAdd(firstLine, builder.CreateSelect(hasLine, lane, number(0)));
    for (const CountedLoop *loop : drop_end(plan.band))
      emitItems(itemsBeforeChild(*loop), &copy, 0);
    const auto cooperates = [&](const Item &item) {
      return sweepAt(item.loop) && sweepAt(item.loop)->cooperates();
    };
    for (ArrayRef rest = plan.band.back()->body; !rest.empty();) {
      if (const ArrayRef own = rest.take_until(cooperates); own.empty()) {
        emitItem(rest.consume_front(), &copy, 0);
      } else {
        emitIfHasLine(own, copy);
        rest = rest.drop_front(own.size());
      }
    }
  }

  void emitIfHasLine(ArrayRef<Item> items, Copy &copy) {
    SmallPtrSet<const BasicBlock *, 16> blocks;
    for (const Item &item : items)
      blocks.insert_range(item.blocks);
    SmallVector<Instruction *> needed;
    for (const Item &item : items)
      copy_if(item.instructions(), std::back_inserter(needed), [&](const Instruction *each) {
        return !privates.lookup(each) && any_of(each->users(), [&](const User *user) {
          return !blocks.contains(cast<Instruction>(user)->getParent());
        });
      });
    const Values values = emitIf(
        builder, hasLine,
        [&] {
          emitItems(items, &copy, 0);
          return Values(map_range(needed, [&](Instruction *each) { return copy[each]; }));
        },
        [&] {
          return Values(map_range(
              needed, [](Instruction *each) { return PoisonValue::get(each->getType()); }));
        });
    for (const auto [original, value] : zip_equal(needed, values))
      copy.values[original] = value;
  }

  // Addresses.

  /// Of `element` of the stream in `line` of the warp, or in the thread's own if that is null.
  Value *addressOf(const Stream &stream, const Copy &copy, Value *element, Value *line = nullptr) {
    std::map<Polynomial::Monomial, Polynomial> byVarying;
    for (const auto &[monomial, factor] : stream.start.terms()) {
      Polynomial::Monomial varying;
      Polynomial known(factor);
      for (const Polynomial::Atom &atom : monomial)
        if (facts.host.has(atom.value))
          known = known * Polynomial(atom);
        else
          varying.push_back(atom);
      byVarying[varying] = byVarying[varying] + known;
    }
    const Polynomial fixed = std::exchange(byVarying[{}], Polynomial());
    Value *offset = builder.CreateMul(element, compute(stream.step));
    for (const auto &[varying, known] : byVarying) {
      Value *term = compute(known);
      for (const Polynomial::Atom &atom : varying)
        term = builder.CreateMul(term, line && atom.value == plan.across->counter
                                           ? builder.CreateAdd(firstLine, line)
                                           : builder.CreateSExt(copy[atom.value], term->getType()));
      offset = builder.CreateAdd(offset, term);
    }
    Value *base =
        parameters.read(builder, {.kind = Input::Kind::Computed,
                                  .type = builder.getPtrTy(),
                                  .capture = stream.object->capture,
                                  .polynomial = fixed - Polynomial(fixed.constantTerm())});
    return offsetBy(builder, builder.CreatePtrAdd(base, offset), fixed.constantTerm());
  }

  /// Where a stream's part of a tile, at `part`, has the iteration `column` of `line`.
  Value *inTile(size_t index, Value *part, Value *line, Value *column) {
    Value *place = column;
    if (sweep->staging[index].kind == Kind::Transposed)
      place = builder.CreateNSWAdd(times(line, sweep->width + 1), column);
    else if (sweep->staging[index].kind == Kind::Own)
      place = builder.CreateNSWAdd(times(column, plan.lines), line);
    return builder.CreateInBoundsPtrAdd(
        part, times(place, plan.slotBytes(*sweep, sweep->streams[index])));
  }

  Value *fetchedAt(size_t index, Value *tile, Value *line, Value *column) {
    Value *stage = builder.CreateURem(builder.CreateTrunc(tile, builder.getInt32Ty()),
                                      builder.getInt32(sweep->tiles));
    Value *start = builder.CreateInBoundsPtrAdd(
        ring, times(builder.CreateZExt(stage, tile->getType()), sweep->tileBytes));
    return inTile(index, offsetBy(builder, start, sweep->staging[index].fetched), line, column);
  }

  Value *storedAt(size_t index, Value *line, Value *column) {
    return inTile(index, offsetBy(builder, ring, sweep->staging[index].stored), line, column);
  }

  Value *exists(const Stream &stream, Value *element) {
    return builder.CreateAnd(builder.CreateICmpSGE(element, number(stream.certain.first)),
                             builder.CreateICmpSLT(element, plus(trips, stream.certain.last)));
  }

  /// In pieces as wide as the stream is aligned.
  void move(const Stream &stream, Value *to, Value *from) {
    const std::uint64_t bytes = std::min<std::uint64_t>(stream.alignment.value(), sizeof(double));
    for (std::uint64_t offset = 0; offset < stream.bytes; offset += bytes)
      builder.CreateAlignedStore(builder.CreateAlignedLoad(builder.getIntNTy(CHAR_BIT * bytes),
                                                           offsetBy(builder, from, offset),
                                                           Align(bytes)),
                                 offsetBy(builder, to, offset), Align(bytes));
  }

  // Sweeps.

  using Visit = function_ref<void(size_t index, Value *line, Value *column)>;

  /// Visits the thread's share of `tile` in the streams that are `chosen`. The last `unused`
  /// iterations of the sweep have no element of such a stream.
  void visitTile(Value *tile, Kind kind, int unused, ArrayRef<size_t> chosen, Visit visit) {
    const unsigned width = sweep->width;
    Value *columns = builder.CreateNSWSub(plus(trips, -unused), times(tile, width));
    const auto visitIf = [&](Value *condition, Value *line, Value *column) {
      emitWhen(builder, condition, [&] {
        for (const size_t index : chosen)
          visit(index, line, column);
      });
    };
    if (kind == Kind::Common) {
      visitIf(builder.CreateAnd(builder.CreateICmpSLT(lane, columns),
                                builder.CreateICmpSLT(lane, number(width))),
              number(0), lane);
      return;
    }
    if (kind == Kind::Own) {
      for (unsigned column = 0; column < width; ++column)
        visitIf(builder.CreateAnd(builder.CreateICmpSLT(number(column), columns), isWorking), lane,
                number(column));
      return;
    }
    Value *column = builder.CreateURem(lane, number(width));
    for (unsigned first = 0; first < plan.lines; first += gpu.warpSize / width) {
      Value *line = plus(builder.CreateUDiv(lane, number(width)), first);
      visitIf(builder.CreateAnd(builder.CreateICmpSLT(column, columns),
                                builder.CreateICmpSLT(line, lineCount)),
              line, column);
    }
  }

  void fetchTile(Value *tile, const Copy &copy) {
    std::map<std::pair<Kind, int>, std::vector<size_t>> kinds;
    for (const auto [index, stream, staging] : enumerate(sweep->streams, sweep->staging))
      if (stream.isFetched)
        kinds[{staging.kind, stream.newest - stream.certain.last}].push_back(index);
    for (const auto &[kind, chosen] : kinds)
      visitTile(tile, kind.first, kind.second, chosen,
                [&](size_t index, Value *line, Value *column) {
                  const Stream &stream = sweep->streams[index];
                  Value *element =
                      plus(builder.CreateNSWAdd(times(tile, sweep->width), column), stream.newest);
                  Value *from =
                      addressOf(stream, copy, element, kind.first == Kind::Own ? nullptr : line);
                  Value *to = fetchedAt(index, tile, line, column);
                  for (std::uint64_t at = 0; at < stream.bytes; at += stream.alignment.value())
                    threads.startCopy(offsetBy(builder, to, at), offsetBy(builder, from, at),
                                      stream.alignment.value());
                });
    threads.commitCopies();
  }

  void storeTile(Value *tile, const Copy &copy) {
    std::vector<size_t> chosen;
    for (const auto [index, stream, staging] : enumerate(sweep->streams, sweep->staging))
      if (staging.kind == Kind::Transposed && !stream.deferred.empty())
        chosen.push_back(index);
    visitTile(tile, Kind::Transposed, 0, chosen, [&](size_t index, Value *line, Value *column) {
      const Stream &stream = sweep->streams[index];
      Value *element =
          plus(builder.CreateNSWAdd(times(tile, sweep->width), column), stream.deferred.first);
      move(stream, addressOf(stream, copy, element, line), storedAt(index, line, column));
    });
  }

  Value *makeVariable(const Stream &stream) {
    AllocaInst *variable = allocateBytes(builder, stream.bytes, stream.object->name);
    // An element that the window never gets is never used, but it is moved.
    builder.CreateMemSet(variable, builder.getInt8(0), stream.bytes, stream.alignment);
    return variable;
  }

  /// Fills all but the newest place of each window.
  void openWindows(const Copy &copy) {
    windows.clear();
    for (const Stream &stream : sweep->streams) {
      Values &window = windows.emplace_back();
      for (int place = 0; place <= stream.newest; ++place)
        window.push_back(makeVariable(stream));
    }
    emitWhen(builder, isWorking, [&] {
      for (const auto [stream, window] : zip_equal(sweep->streams, windows))
        for (int place = stream.certain.first; place < stream.newest; ++place)
          emitWhen(builder,
                   stream.certain.contains(place) ? builder.getTrue()
                                                  : exists(stream, number(place)),
                   [&] { move(stream, window[place], addressOf(stream, copy, number(place))); });
    });
  }

  /// Stores the elements that are still on their way through deferred places.
  void closeWindows(const Copy &copy) {
    emitWhen(builder, isWorking, [&] {
      for (const auto [stream, window] : zip_equal(sweep->streams, windows))
        for (int place = stream.deferred.first; place < stream.deferred.last; ++place)
          move(stream, addressOf(stream, copy, plus(trips, place)), window[place]);
    });
  }

  /// Runs `count` iterations of `tile`, from the column `first`.
  Values emitIterations(Value *tile, Value *first, unsigned count, Copy &copy, Values carried) {
    // The ring is read first, since no load would pass a store to shared memory.
    std::vector<Values> entering(count);
    for (const auto [column, values] : enumerate(entering))
      for (const auto [index, stream] : enumerate(sweep->streams)) {
        values.push_back(makeVariable(stream));
        if (!stream.isFetched)
          continue;
        Value *own = plus(first, column);
        Value *element = plus(builder.CreateNSWAdd(times(tile, sweep->width), own), stream.newest);
        emitWhen(builder,
                 stream.certain.contains(stream.newest) ? builder.getTrue()
                                                        : exists(stream, element),
                 [&] { move(stream, values.back(), fetchedAt(index, tile, lane, own)); });
      }
    for (const auto [offset, values] : enumerate(entering)) {
      Value *column = plus(first, offset);
      Value *counter = builder.CreateNSWAdd(times(tile, sweep->width), column);
      for (const auto [stream, window, value] : zip_equal(sweep->streams, windows, values))
        move(stream, window.back(), value);
      carried = emitIteration(*sweep->loop, &copy, 0, counter, carried);
      for (const auto [index, stream, window] : enumerate(sweep->streams, windows)) {
        if (const int place = stream.deferred.first; !stream.deferred.empty())
          move(stream,
               sweep->staging[index].kind == Kind::Transposed
                   ? storedAt(index, lane, column)
                   : addressOf(stream, copy, plus(counter, place)),
               window[place]);
        for (int place = 0; place < stream.newest; ++place)
          move(stream, window[place], window[place + 1]);
      }
    }
    return carried;
  }

  Values emitTile(Value *tile, Copy &copy, Values carried) {
    Value *columns = builder.CreateBinaryIntrinsic(
        Intrinsic::smin, builder.CreateNSWSub(trips, times(tile, sweep->width)),
        number(sweep->width));
    Value *done = number(0);
    const auto goBy = [&](unsigned count) {
      Value *end = builder.CreateAnd(columns, -std::int64_t{count});
      carried = emitFor(builder, {done, end, number(count), {neverUnroll(into.getContext())}},
                        carried, [&](Value *column, const Values &values) {
                          return emitIterations(tile, column, count, copy, values);
                        });
      done = end;
    };
    if (sweep->unrolling > 1)
      goBy(sweep->unrolling);
    goBy(1);
    return carried;
  }

  Values emitTiles(Copy &copy, const Values &carried) {
    const auto meet = [&] {
      if (sweep->cooperates())
        threads.warpBarrier();
    };
    meet();
    openWindows(copy);
    const unsigned ahead = sweep->tiles - 1;
    const LoopRange steps{
        number(0),
        plus(builder.CreateUDiv(plus(trips, -1), number(sweep->width)), 1 + ahead),
        number(1),
        {neverUnroll(into.getContext())}};
    Values after = emitFor(builder, steps, carried, [&](Value *newest, const Values &values) {
      fetchTile(newest, copy);
      const auto unchanged = [&] { return values; };
      const auto work = [&] {
        Value *tile = plus(newest, -std::int64_t{ahead});
        threads.waitForCopies(ahead);
        meet();
        Values next =
            emitIf(builder, isWorking, [&] { return emitTile(tile, copy, values); }, unchanged);
        meet();
        if (sweep->transposes())
          storeTile(tile, copy);
        return next;
      };
      return emitIf(builder, builder.CreateICmpSGE(newest, number(ahead)), work, unchanged);
    });
    closeWindows(copy);
    meet();
    return after;
  }

  Values emitSweep(const StagedSweep &staged, Copy &copy, const Values &carried) {
    sweep = &staged;
    const Polynomial count = facts.host.tripsOf(*staged.loop);
    trips = facts.host.has(count) ? compute(count) : copy[staged.loop->trips];
    isWorking = staged.cooperates() ? hasLine : builder.getTrue();
    Values after = emitIf(
        builder, builder.CreateICmpSGT(trips, number(0)), [&] { return emitTiles(copy, carried); },
        [&] { return carried; });
    sweep = nullptr;
    return after;
  }

  const LinePlan &plan;
  Value *ring = nullptr, *lane = nullptr;
  /// Of the warp's lines: the first one's counter in LinePlan::across, and how many there are.
  Value *firstLine = nullptr, *lineCount = nullptr;
  Value *hasLine = nullptr;

  const StagedSweep *sweep = nullptr; ///< The one that is being emitted.
  Value *trips = nullptr;
  Value *isWorking = nullptr;  ///< False for a lane that only helps to move tiles.
  std::vector<Values> windows; ///< The variables of each stream, by place.
};

} // namespace

void emitLines(const KernelJob &job, const LinePlan &plan) { LineEmitter(job, plan).run(); }

} // namespace gangway
