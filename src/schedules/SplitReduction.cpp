// The schedule for few iterations around a long reduction, such as the column sums of a tall
// matrix. Several blocks share each reduction, and the last of them to finish goes on with its
// total.
#include "host/Shape.h"
#include "kernel/Emitter.h"
#include "schedules/Interleave.h"
#include "schedules/Table.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

using Of = Dimension::Of;

/// With fewer iterations than this, a reduction is never split.
constexpr std::int64_t shortestSplit = 256;
/// Nor is it if there are more rows than this, or more columns than the card has threads.
constexpr std::int64_t mostRows = 256;
/// Each multiprocessor gets up to this many blocks, whose threads have at least so many iterations.
constexpr std::int64_t blocksOfMultiprocessor = 8, shortestPart = 16;
/// For columns, half as many blocks with twice the loads in flight have fewer parts to add up.
constexpr std::int64_t blocksOfColumns = 4, warpsOfColumns = 2;
constexpr unsigned loadsOfColumn = 8, mostLoads = 16;

/// The threads of a block share long rows, so that it has one sum.
class RowEmitter : public Emitter {
public:
  RowEmitter(const KernelJob &job, const CountedLoop &reduction)
      : Emitter(job), reduction(reduction) {}

protected:
  Values emitTotals(const CountedLoop &loop, Axes group, ArrayRef<Partial> partials,
                    const Copy &copy) override {
    if (&loop != &reduction)
      return Emitter::emitTotals(loop, group, partials, copy);
    const Dimension blocks = layout.of(loop).spread.front();
    const ArrayRef sums = layout.of(*kernel.shared).spread;
    return finishInParts(builder, threads, group, partials,
                         {threads.index(sums), threads.index(blocks), threads.size(blocks),
                          read(Input::Kind::Partials), read(Input::Kind::Ticket)});
  }

private:
  const CountedLoop &reduction;
};

/// The lanes of a block take neighbouring columns, and its rows share the sum of each.
class ColumnEmitter : public Emitter {
public:
  ColumnEmitter(const KernelJob &job, const CountedLoop &reduction)
      : Emitter(job), reduction(reduction) {}

protected:
  /// Lanes past the last column repeat it, so that all threads reach the barriers.
  Values emitShare(const CountedLoop &loop, Copies copies, Axes group,
                   const Values &carried) override {
    if (&loop != kernel.shared)
      return Emitter::emitShare(loop, copies, group, carried);
    Value *last = builder.CreateSub(iterationsOf(loop, *copies.front()), builder.getInt64(1));
    Value *column = threads.index(layout.of(loop).spread);
    emitReturnUnless(
        builder, builder.CreateICmpSLE(builder.CreateSub(column, threads.rank(axisBit(0))), last));
    hasColumn = builder.CreateICmpSLE(column, last);
    return emitIteration(loop, copies, 0, builder.CreateSelect(hasColumn, column, last), carried);
  }

  Values emitTotals(const CountedLoop &loop, Axes group, ArrayRef<Partial> partials,
                    const Copy &copy) override {
    if (&loop != &reduction)
      return Emitter::emitTotals(loop, group, partials, copy);
    const Values totals = finishColumns(builder, threads, partials, read(Input::Kind::Partials),
                                        read(Input::Kind::Ticket));
    emitReturnUnless(builder, hasColumn);
    return totals;
  }

private:
  const CountedLoop &reduction;
  Value *hasColumn = nullptr;
};

class SplitSchedule : public Schedule {
public:
  SplitSchedule(Layout layout, const CountedLoop &reduction)
      : Schedule(std::move(layout)), reduction(reduction),
        hasColumns(!(this->layout.of(reduction).threadAxes() & axisBit(0))) {}

  [[nodiscard]] std::string name() const override { return "split"; }
  void emit(const KernelJob &job) const override {
    hasColumns ? ColumnEmitter(job, reduction).run() : RowEmitter(job, reduction).run();
  }

  [[nodiscard]] std::vector<std::string> describe() const override {
    return {formatv("If the nest is short, gangs share the reduction at line {0}",
                    reduction.location.line)};
  }

  Value *suits(ShapeBuilder &host) const override {
    Value *sums = host.iterations(*host.kernel.shared);
    Value *isLong = host.isAtLeast(host.trips(reduction),
                                   hasColumns ? shortestSplit : 2 * shortestPart * usualBlock);
    Value *most = hasColumns ? threadsOfCard(host) : host.number(mostRows);
    return host.builder.CreateAnd(
        {isLong, host.isAtLeast(sums, hasColumns ? 1 : 0), host.builder.CreateICmpSLE(sums, most)});
  }

  LaunchShape shape(ShapeBuilder &host) const override {
    IRBuilderBase &builder = host.builder;
    Value *one = host.number(1);
    Value *block = host.number(usualBlock);
    Value *sums = host.max(host.iterations(*host.kernel.shared), one);
    // The sums of one block, and the threads that share each.
    Value *width = one;
    if (hasColumns) {
      width =
          host.powerOfTwoAtLeast(host.min(sums, host.number(warpsOfColumns * host.gpu.warpSize)));
      host.threads = {width, builder.CreateUDiv(block, width), one};
    }
    Value *sharing = builder.CreateUDiv(block, width);
    Value *around = host.divideUp(sums, width);
    Value *parts =
        host.clamp(builder.CreateUDiv(host.forEachMultiprocessor(
                                          hasColumns ? blocksOfColumns : blocksOfMultiprocessor),
                                      around),
                   one,
                   host.divideUp(host.iterations(reduction),
                                 builder.CreateMul(sharing, host.number(shortestPart))));
    LaunchShape shape = host.finish();
    shape.gangs = {hasColumns ? around : parts, hasColumns ? parts : around, one};
    shape.partialBytes =
        builder.CreateMul(host.partialBytes(gangReductionsOf(host.variant, reduction)), width);
    return shape;
  }

private:
  static Value *threadsOfCard(ShapeBuilder &host) {
    return host.forEachMultiprocessor(blocksOfMultiprocessor * usualBlock);
  }

  const CountedLoop &reduction;
  bool hasColumns;
};

/// Whether `band` is one plain loop whose length the host can at least bound, as for the columns
/// that are left at each step of a factorisation.
bool areBoundedColumns(Facts &facts, const Band &band) {
  const CountedLoop &loop = *band.front();
  return band.size() == 1 && loop.carried().empty() && loop.arrayReductions.empty() &&
         !hasPrivateMemory(facts, loop) && facts.host.canBoundTrips(loop);
}

Schedules match(const Variant &variant, const KernelPlan &kernel) {
  if (!kernel.shared)
    return {};
  Facts &facts = *variant.facts;
  const Band band = bandFrom(facts, variant, *kernel.shared);
  const CountedLoop *inner = soleInnerLoop(facts, variant, *band.back());
  if (!inner || !variant.of(*inner).parallel || inner->carried().empty() ||
      !all_of(variant.of(*inner).carried, [](const Carried &each) { return each.fold; }) ||
      !facts.host.has(facts.host.tripsOf(*inner)) ||
      facts.host.tripsOf(*inner).asConstant().value_or(shortestSplit) < shortestSplit ||
      any_of(facts.memory.in(*inner), [](const Access *each) { return each->writes; }))
    return {};
  const bool lanesInside =
      isShort(facts, *band.back()) ||
      scatterOf(facts, *inner, *inner) < scatterOf(facts, *band.back(), *inner);
  if (!isPlainBand(facts, band) && (lanesInside || !areBoundedColumns(facts, band)))
    return {};
  Layout layout;
  layout.inGroups = true;
  layout.threadAxes = lanesInside ? axisBit(0) : axisBit(0) | axisBit(1);
  layout.blockThreads = usualBlock;

  LoopLayout &outer = layout.loops[band.front()];
  for (const CountedLoop *loop : drop_begin(band))
    layout.collapse(*band.front(), *loop);
  LoopLayout &sum = layout.loops[inner];
  (lanesInside ? sum : outer).spread = {{Of::Block, 0}, {Of::Thread, 0}};
  (lanesInside ? outer : sum).spread = {{Of::Block, 1}};
  if (!lanesInside)
    sum.spread.push_back({Of::Thread, 1});
  sum.leadsBand = true;
  sum.bandAxes = sum.threadAxes();
  interleaveInGroup(facts, *inner, sum);
  if (!lanesInside && sum.copies > 1 && facts.memory.in(*inner).size() * loadsOfColumn <= mostLoads)
    sum.copies = loadsOfColumn;
  return only(std::make_unique<SplitSchedule>(std::move(layout), *inner));
}

} // namespace

const ScheduleKind schedules::splitReduction{.isSpecial = true, .match = match};

} // namespace gangway
