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
/// Nor is it if the loops around it fill more than so many blocks, or so many threads.
constexpr std::int64_t mostRows = 256, mostColumns = GW_TICKETS;
/// Each multiprocessor gets up to this many blocks, whose threads have at least so many iterations.
constexpr std::int64_t blocksOfMultiprocessor = 8, shortestPart = 16;

class SplitEmitter : public Emitter {
public:
  SplitEmitter(const KernelJob &job, const CountedLoop &reduction)
      : Emitter(job), reduction(reduction) {}

protected:
  Values emitTotals(const CountedLoop &loop, Axes group, ArrayRef<Partial> partials,
                    const Copy &copy) override {
    if (&loop != &reduction)
      return Emitter::emitTotals(loop, group, partials, copy);
    const LoopLayout &placed = layout.of(loop);
    const Dimension blocks = placed.spread.front();
    const ArrayRef sums = layout.of(*kernel.shared).spread;
    return finishInParts(builder, threads, placed.bandAxes ? group : 0, partials,
                         {threads.index(sums), threads.size(sums), threads.index(blocks),
                          threads.size(blocks), read(Input::Kind::Partials),
                          read(Input::Kind::Ticket)});
  }

private:
  const CountedLoop &reduction;
};

class SplitSchedule : public Schedule {
public:
  SplitSchedule(Layout layout, const CountedLoop &reduction)
      : Schedule(std::move(layout)), reduction(reduction) {}

  [[nodiscard]] std::string name() const override { return "split"; }
  void emit(const KernelJob &job) const override { SplitEmitter(job, reduction).run(); }

  [[nodiscard]] std::vector<std::string> describe() const override {
    return {formatv("If the nest is short, gangs share the reduction at line {0}",
                    reduction.location.line)};
  }

  Value *suits(ShapeBuilder &host) const override {
    Value *sums = host.iterations(*host.kernel.shared);
    Value *isLong = host.isAtLeast(
        host.trips(reduction), hasLanes(reduction) ? 2 * shortestPart * usualBlock : shortestSplit);
    return host.builder.CreateAnd(
        isLong, host.builder.CreateICmpSLE(
                    sums, host.number(hasLanes(reduction) ? mostRows : mostColumns)));
  }

  LaunchShape shape(ShapeBuilder &host) const override {
    const auto blocksFor = [&](const CountedLoop &loop, std::int64_t each) {
      return host.divideUp(host.iterations(loop),
                           host.number(each * (hasLanes(loop) ? usualBlock : 1)));
    };
    const auto axisOf = [&](const CountedLoop &loop) {
      return layout.of(loop).spread.front().axis;
    };
    const CountedLoop &outer = *host.kernel.shared;
    Value *one = host.number(1);
    Value *around = host.max(blocksFor(outer, 1), one);
    Value *all = host.number(blocksOfMultiprocessor * host.gpu.multiprocessors);
    LaunchShape shape = host.finish();
    shape.gangs = {one, one, one};
    shape.gangs.at(axisOf(outer)) = around;
    shape.gangs.at(axisOf(reduction)) =
        host.clamp(host.builder.CreateUDiv(all, around), one, blocksFor(reduction, shortestPart));
    shape.partialBytes =
        host.builder.CreateMul(host.partialBytes(gangReductionsOf(host.variant, reduction)),
                               host.number(hasLanes(reduction) ? 1 : usualBlock));
    return shape;
  }

private:
  [[nodiscard]] bool hasLanes(const CountedLoop &loop) const {
    return layout.of(loop).threadAxes();
  }

  const CountedLoop &reduction;
};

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
      any_of(facts.memory.in(*inner), [](const Access *each) { return each->writes; }) ||
      !isPlainBand(facts, band))
    return {};
  Layout layout;
  layout.inGroups = true;
  layout.threadAxes = axisBit(0);
  layout.blockThreads = usualBlock;

  LoopLayout &outer = layout.loops[band.front()];
  for (const CountedLoop *loop : drop_begin(band))
    layout.collapse(*band.front(), *loop);
  LoopLayout &sum = layout.loops[inner];
  const bool lanesInside =
      isShort(facts, *band.back()) ||
      scatterOf(facts, *inner, *inner) < scatterOf(facts, *band.back(), *inner);
  (lanesInside ? sum : outer).spread = {{Of::Block, 0}, {Of::Thread, 0}};
  (lanesInside ? outer : sum).spread = {{Of::Block, 1}};
  sum.leadsBand = true;
  sum.bandAxes = sum.threadAxes();
  interleaveInGroup(facts, *inner, sum);
  return only(std::make_unique<SplitSchedule>(std::move(layout), *inner));
}

} // namespace

const ScheduleKind schedules::splitReduction{.isSpecial = true, .match = match};

} // namespace gangway
