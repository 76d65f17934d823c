#include "lower/Shape.h"

#include "abi/gangway_abi.h"
#include "abi/gangway_simt.h"
#include "lower/Emitter.h"
#include "lower/Privates.h"
#include "plan/Partition.h"
#include "simt/TeamReductions.h"

using namespace llvm;

namespace gangway {
namespace {

using Of = Dimension::Of;

constexpr std::int64_t largestBlock = 1024;
constexpr std::int64_t mostBlocksAcross = 65535; ///< On axes 1 and 2 of a grid.
constexpr std::int64_t usualBlock = 256, smallBlock = 64, shortRow = 64;
constexpr std::int64_t usualTeamBlock = 128;
/// For a loop whose length is data and differs from row to row, as in a sparse matrix.
constexpr std::int64_t lanesForUnevenRows = 8;
/// About 250 for each multiprocessor of a large GPU, which is enough when each has several
/// iterations in flight.
constexpr std::int64_t threadsToFill = 32768;
/// With fewer teams than this, a warp for each would leave the GPU partly idle.
constexpr std::int64_t fewTeams = 8192;
/// About one for each multiprocessor of a large GPU.
constexpr std::int64_t fewestBlocks = 128;

/// With fewer tiles than this, most multiprocessors would be idle, and smaller blocks do better.
constexpr std::int64_t fewestTiles = 120, fewestFineTiles = 24;
/// Without tensor cores, a multiprocessor needs two blocks of large tiles to stay busy.
constexpr std::int64_t fewestTilesOfOtherSums = 240;
/// A reduction is shared among blocks if its loops have at most this many teams, or threads.
constexpr std::int64_t mostRowsOfLongSum = 256, mostColumnsOfLongSum = GW_TICKETS;
/// It then gets up to this many blocks, whose threads each have at least this many iterations.
constexpr std::int64_t blocksOfLongSum = 1056, shortestPart = 16;

Value *divideUp(IRBuilderBase &builder, Value *value, Value *by) {
  return builder.CreateUDiv(builder.CreateAdd(value, builder.CreateSub(by, builder.getInt64(1))),
                            by);
}

/// Of `loop` and those fused with it, or null if unknown.
Value *iterationsOf(IRBuilderBase &builder, HostEvaluator &host, const Schedule &schedule,
                    const CountedLoop &loop) {
  Value *count = host.mostTrips(loop);
  for (const CountedLoop *inner : schedule.of(loop).fused) {
    Value *trips = host.mostTrips(*inner);
    count = count && trips ? builder.CreateMul(count, trips) : nullptr;
  }
  return count;
}

/// The lanes or workers that the user asked for, on the construct or on a loop; or null.
Value *askedFor(const Region &region, const Schedule &schedule, bool lanes) {
  const Directive &directive = region.directive();
  if (Value *given = region.marker[lanes ? directive.vectorLength : directive.numWorkers])
    return given;
  std::uint64_t most = 0;
  for (const auto &[loop, placed] : schedule.loops)
    if (loop->directive)
      most = std::max(most, lanes ? loop->directive->lanes : loop->directive->workers);
  return most ? ConstantInt::get(Type::getInt64Ty(region.function->getContext()), most) : nullptr;
}

class ShapeBuilder {
public:
  ShapeBuilder(IRBuilderBase &builder, Facts &facts, HostEvaluator &host, const KernelPlan &kernel,
               bool onCpu, Value *interleaves)
      : interleaves(interleaves), builder(builder), facts(facts), region(facts.nest.region),
        host(host), kernel(kernel), schedule(onCpu ? kernel.cpu : kernel.simt) {
    for (unsigned axis = 0; axis < 3; ++axis)
      threads.at(axis) = number(schedule.threadAxes & axisBit(axis) ? 0 : 1);
    isUnlimited =
        !onCpu && gangsAreOnlyALimit(facts, kernel) ? gangsCoverLoop() : builder.getFalse();
    if (schedule.blockThreads)
      threads[0] = number(schedule.blockThreads);
    else if (schedule.teams && schedule.threadAxes)
      chooseTeams();
    else if (schedule.mostLanes)
      threads[0] = chooseLanes();
    if (schedule.anyBlock)
      fitBlockToRows();
  }

  /// 0 where the runtime chooses.
  std::array<Value *, 3> threads{};
  /// Whether `num_gangs` holds nothing back, so that the grid is ours to choose.
  Value *isUnlimited = nullptr;

  Value *work(unsigned axis) {
    Value *most = nullptr;
    for (const CountedLoop &loop : facts.nest.loops) {
      const LoopSchedule &placed = schedule.of(loop);
      if (placed.spread.empty() || placed.spread.front().of != Of::Block ||
          placed.spread.front().axis != axis)
        continue;
      Value *count = iterations(loop);
      if (!count)
        return number(-1);
      count = builder.CreateSelect(interleaves, divideUp(count, number(placed.copies)), count);
      if (schedule.teams) {
        for (const Dimension &each : drop_begin(placed.spread))
          count = divideUp(count, threads.at(each.axis));
        count = builder.CreateMul(count, threads.at(axis));
      }
      most = most ? host.max(most, count) : count;
    }
    return most ? most : number(1);
  }

  /// A few threads with long loops to run are spread over all multiprocessors.
  Value *blockThreads() {
    const bool areBusy = !schedule.teams && any_of(facts.nest.loops, [&](const CountedLoop &loop) {
      return kernel.shared && kernel.shared->encloses(&loop) && !schedule.loops.contains(&loop);
    });
    Value *all = number(1);
    for (unsigned axis = 0; areBusy && axis < 3; ++axis)
      all = builder.CreateMul(host.min(work(axis), number(threadsToFill)), all);
    return builder.CreateSelect(areBusy ? builder.CreateICmpULT(all, number(threadsToFill))
                                        : builder.getFalse(),
                                number(smallBlock), number(usualBlock));
  }

  /// Each iteration around a long sum needs a team of its own, and a few blocks share each sum.
  Value *gangsOfLongSum(unsigned axis) {
    const auto blocksFor = [&](const CountedLoop &loop, std::int64_t each) {
      const bool hasLanes = schedule.of(loop).threadAxes();
      return divideUp(iterations(loop), number(each * (hasLanes ? schedule.blockThreads : 1)));
    };
    Value *outer = host.max(blocksFor(*kernel.shared, 1), number(1));
    if (axis == schedule.of(*kernel.shared).spread.front().axis)
      return outer;
    return axis == 2 ? number(1)
                     : clamp(builder.CreateUDiv(number(blocksOfLongSum), outer), number(1),
                             blocksFor(*schedule.longSum, shortestPart));
  }

private:
  Value *number(std::int64_t value) { return builder.getInt64(value); }
  Value *divideUp(Value *value, Value *by) { return gangway::divideUp(builder, value, by); }
  Value *clamp(Value *value, Value *least, Value *most) {
    return host.min(host.max(value, least), most);
  }
  Value *powerOfTwoAtLeast(Value *positive) {
    Value *zeros = builder.CreateBinaryIntrinsic(
        Intrinsic::ctlz, builder.CreateSub(positive, number(1)), builder.getFalse());
    return builder.CreateShl(number(1), builder.CreateSub(number(64), zeros));
  }

  Value *iterations(const CountedLoop &loop) { return iterationsOf(builder, host, schedule, loop); }

  bool isUneven(const CountedLoop &loop) const {
    return loop.parent && !facts.memory.isInvariant(loop.trips, *loop.parent, Assume::Disjoint);
  }

  /// Whether the user's sizes have a gang, worker or lane for each iteration of the shared loop.
  Value *gangsCoverLoop() {
    const CountedLoop &loop = *kernel.shared;
    Value *trips = host.mostTrips(loop);
    for (const CountedLoop *inner : schedule.of(loop).fused)
      if (Value *more = inner->place ? host.mostTrips(*inner) : number(1); trips)
        trips = more ? builder.CreateMul(trips, more) : nullptr;
    if (!trips)
      return builder.getFalse();
    for (const bool lanes : {true, false})
      if (Value *asked = askedFor(region, schedule, lanes);
          asked && loop.directive &&
          (lanes ? loop.directive->clauses.vector : loop.directive->clauses.worker))
        trips = divideUp(trips, clamp(asked, number(1), number(largestBlock)));
    return builder.CreateICmpSGE(region.marker[region.directive().numGangs.front()], trips);
  }

  /// Enough lanes for two iterations each of the longest loop, up to a warp unless teams are few.
  Value *lanesForRows() {
    Value *lanes = number(1);
    Value *forCache = number(1);
    Value *widest = number(schedule.hasWorkers ? GW_WARP_SIZE : usualBlock);
    for (const CountedLoop &loop : facts.nest.loops) {
      const Axes axes = schedule.of(loop).threadAxes();
      Value *count = axes ? iterations(loop) : nullptr;
      if (count && (axes & axisBit(0)) && schedule.iterationsOfLane && !schedule.hasWorkers)
        forCache = host.max(forCache, divideUp(count, number(schedule.iterationsOfLane)));
      if (axes & axisBit(0))
        lanes =
            host.max(lanes, count ? divideUp(count, number(std::max(2U, schedule.of(loop).copies)))
                                  : number(isUneven(loop) ? lanesForUnevenRows : usualBlock));
      else if (axes)
        widest = builder.CreateSelect(count ? builder.CreateICmpSLT(count, number(fewTeams))
                                            : builder.getFalse(),
                                      widest, number(GW_WARP_SIZE));
    }
    return host.max(host.min(lanes, widest), host.min(forCache, number(usualBlock)));
  }

  Value *chooseLanes() {
    Value *wanted = work(0);
    Value *most = number(schedule.mostLanes);
    return builder.CreateSelect(builder.CreateICmpULT(wanted, most),
                                powerOfTwoAtLeast(host.max(wanted, number(1))), most);
  }

  /// Where a power of two would leave a fifth of the lanes idle, a short row has just enough. In a
  /// longer one, warps that start on whole sectors are worth more.
  void fitBlockToRows() {
    Value *row = host.max(work(0), number(1));
    Value *covered = powerOfTwoAtLeast(row);
    Value *fits = builder.CreateAnd(
        builder.CreateICmpULE(row, number(schedule.mostLanes ? schedule.mostLanes : shortRow)),
        builder.CreateICmpUGE(builder.CreateSub(covered, row), divideUp(covered, number(5))));
    Value *rows = host.min(work(1), builder.CreateUDiv(blockThreads(), row));
    threads[0] = builder.CreateSelect(fits, row, threads[0]);
    threads[1] = builder.CreateSelect(fits, host.max(rows, number(1)), threads[1]);
  }

  void chooseTeams() {
    Value *warp = number(GW_WARP_SIZE);
    Value *most = number(maxThreadsOf(region, kernel));
    Value *lanes = askedFor(region, schedule, true);
    Value *workers = askedFor(region, schedule, false);
    if (!schedule.hasRows) {
      const std::int64_t usual =
          kernel.gangs == KernelPlan::Gangs::One ? usualBlock : usualTeamBlock;
      lanes = lanes ? lanes : number(usual);
      // A short loop goes in small blocks, which reach more multiprocessors.
      if (Value *all = kernel.shared && schedule.of(*kernel.shared).threadAxes()
                           ? iterations(*kernel.shared)
                           : nullptr)
        lanes = builder.CreateSelect(
            isUnlimited,
            host.min(host.max(lanes, number(usual)), divideUp(all, number(fewestBlocks))), lanes);
      threads[0] = powerOfTwoAtLeast(clamp(lanes, warp, most));
      threads[1] = number(1);
      return;
    }
    lanes = schedule.threadAxes & axisBit(0) ? lanes : number(1);
    lanes = powerOfTwoAtLeast(clamp(lanes ? lanes : lanesForRows(), number(1),
                                    workers || schedule.hasWorkers ? warp : most));
    Value *rows = workers ? workers : builder.CreateUDiv(number(usualTeamBlock), lanes);
    rows = powerOfTwoAtLeast(clamp(rows, divideUp(warp, lanes), builder.CreateUDiv(most, lanes)));
    threads[0] = lanes;
    threads[1] = builder.CreateSelect(builder.CreateICmpSGT(lanes, warp), number(1), rows);
  }

  Value *interleaves;
  IRBuilderBase &builder;
  Facts &facts;
  const Region &region;
  HostEvaluator &host;
  const KernelPlan &kernel;
  const Schedule &schedule;
};

} // namespace

unsigned maxThreadsOf(const Region &region, const KernelPlan &kernel) {
  if (kernel.simt.blockThreads)
    return kernel.simt.blockThreads;
  const auto constantOr = [&](bool lanes, std::int64_t otherwise) {
    const auto *given = dyn_cast_or_null<ConstantInt>(askedFor(region, kernel.simt, lanes));
    return given ? std::clamp<std::int64_t>(given->getSExtValue(), 1, largestBlock) : otherwise;
  };
  const std::int64_t asked =
      std::max(constantOr(true, 1), constantOr(false, 1) * std::int64_t{GW_WARP_SIZE});
  return kernel.simt.teams ? std::clamp<std::int64_t>(PowerOf2Ceil(asked), usualBlock, largestBlock)
                           : usualBlock;
}

Value *emitInterleaves(IRBuilderBase &builder, Facts &facts, HostEvaluator &host,
                       const Schedule &schedule) {
  Value *iterations = builder.getInt64(1);
  Value *areLong = builder.getTrue();
  std::int64_t copies = 1;
  for (const CountedLoop &loop : facts.nest.loops) {
    const LoopSchedule &placed = schedule.of(loop);
    if (placed.spread.empty() && !placed.isFused)
      continue;
    Value *trips = schedule.teams ? nullptr : host.mostTrips(loop);
    if (!trips)
      return builder.getTrue();
    iterations = builder.CreateMul(trips, iterations);
    copies *= placed.copies;
    // Threads with fewer iterations than that take them one by one.
    if (placed.copies > 1)
      areLong = builder.CreateAnd(
          builder.CreateICmpSGE(trips, builder.getInt64(std::int64_t{4} * placed.copies)), areLong);
  }
  return builder.CreateAnd(
      builder.CreateICmpSGE(iterations, builder.getInt64(copies * threadsToFill)), areLong);
}

Value *emitSuits(IRBuilderBase &builder, HostEvaluator &host, const KernelPlan &alternative) {
  const Schedule &schedule = alternative.simt;
  const auto isAtLeast = [&](Value *value, std::int64_t least) {
    return builder.CreateICmpSGE(value, builder.getInt64(least));
  };
  if (const std::optional<Tiling> &tiling = schedule.tiling) {
    Value *suits = isAtLeast(host.mostTrips(*tiling->inner), std::int64_t{2} * tiling->depth);
    Value *tiles = builder.getInt64(1);
    for (const CountedLoop *loop : tiling->band) {
      const unsigned size = schedule.of(*loop).copies;
      suits = builder.CreateAnd(suits, isAtLeast(host.mostTrips(*loop), size / 2));
      tiles = builder.CreateMul(divideUp(builder, host.mostTrips(*loop), builder.getInt64(size)),
                                tiles);
    }
    const std::int64_t fewest =
        tiling->hasRows() && !tiling->isProduct ? fewestTilesOfOtherSums : fewestTiles;
    return builder.CreateAnd(suits, isAtLeast(tiles, tiling->isFine ? fewestFineTiles : fewest));
  }
  const bool lanesInside = schedule.of(*schedule.longSum).threadAxes();
  Value *sums = iterationsOf(builder, host, schedule, *alternative.shared);
  Value *isLong =
      isAtLeast(host.mostTrips(*schedule.longSum),
                lanesInside ? 2 * shortestPart * schedule.blockThreads : shortestLongSum);
  return builder.CreateAnd(
      isLong, builder.CreateICmpSLE(
                  sums, builder.getInt64(lanesInside ? mostRowsOfLongSum : mostColumnsOfLongSum)));
}

void emitShape(IRBuilderBase &builder, Facts &facts, HostEvaluator host, const Variant &variant,
               const KernelPlan &kernel, bool onCpu, Value *interleaves, Value *shape) {
  const Region &region = facts.nest.region;
  const Schedule &schedule = onCpu ? kernel.cpu : kernel.simt;
  ShapeBuilder sizes(builder, facts, host, kernel, onCpu, interleaves);
  // Where the number of gangs cannot be observed, the CPU chooses it to suit its cores.
  const bool exact = kernel.gangs == KernelPlan::Gangs::Redundant ||
                     (kernel.gangs == KernelPlan::Gangs::Sharing && !onCpu);
  Values given(map_range(region.directive().numGangs, [&](Operand each) {
    return host.max(region.marker[each], builder.getInt64(1));
  }));
  // Gangs that share one loop stand in a line, or those of other dimensions would repeat its work.
  while (kernel.gangs == KernelPlan::Gangs::Sharing && given.size() > 1) {
    Value *last = given.pop_back_val();
    given.back() = builder.CreateMul(given.back(), last);
  }
  const unsigned firstAxis = !onCpu && gangsAreOnlyALimit(facts, kernel)
                                 ? schedule.of(*kernel.shared).spread.front().axis
                                 : 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    Value *place = offsetBy(builder, shape, axis * sizeof(gw_axis));
    Value *gangs = builder.getInt64(exact && !given.empty() ? 1 : 0);
    if (exact && axis >= firstAxis && axis - firstAxis < given.size())
      gangs = given[axis - firstAxis];
    if (firstAxis > 0)
      gangs = host.min(gangs, builder.getInt64(mostBlocksAcross));
    gangs = builder.CreateSelect(sizes.isUnlimited, builder.getInt64(0), gangs);
    if (schedule.longSum)
      gangs = sizes.gangsOfLongSum(axis);
    storeField(builder, place, offsetof(gw_axis, work), sizes.work(axis));
    storeField(builder, place, offsetof(gw_axis, gangs), gangs);
    storeField(builder, place, offsetof(gw_axis, threads), sizes.threads.at(axis));
  }

  const auto compute = [&](const Polynomial &bytes) { return host.of(bytes); };
  const GangReductions reductions = gangReductionsOf(facts.nest, variant, kernel);
  const Values arrayBytes(map_range(
      reductions.arrays, [&](const CallInst *call) { return host.of(call->getOperand(3)); }));
  const PrivateLayout privates =
      layOutPrivates(builder, facts, placePrivates(facts, variant, kernel, schedule, onCpu),
                     sizes.threads[1], compute);
  storeField(builder, shape, offsetof(gw_shape, block_threads), sizes.blockThreads());
  const bool eachThreadSums = schedule.longSum && !schedule.of(*schedule.longSum).threadAxes();
  storeField(builder, shape, offsetof(gw_shape, partial_bytes),
             builder.CreateMul(partialBytes(builder, reductions.scalars, arrayBytes),
                               builder.getInt64(eachThreadSums ? schedule.blockThreads : 1)));
  storeField(builder, shape, offsetof(gw_shape, private_gang_bytes), privates.gangBytes);
  storeField(builder, shape, offsetof(gw_shape, private_thread_bytes), privates.threadBytes);
}

} // namespace gangway
