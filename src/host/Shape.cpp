#include "host/Shape.h"

#include "kernel/GroupReductions.h"
#include "kernel/Privates.h"
#include "plan/Partition.h"

using namespace llvm;

namespace gangway {

using Of = Dimension::Of;

Value *askedFor(const Region &region, const Layout &layout, bool lanes) {

  if (Value *given = lanes ? region.vectorLength : region.numWorkers)
    return given;
  std::uint64_t most = 0;
  for (const auto &[loop, placed] : layout.loops)
    if (loop->directive)
      most = std::max(most, lanes ? loop->directive->lanes : loop->directive->workers);
  return most ? ConstantInt::get(Type::getInt64Ty(region.function->getContext()), most) : nullptr;
}

Value *emitInterleaves(IRBuilderBase &builder, Facts &facts, HostEvaluator &host,
                       const Layout &layout) {
  Value *iterations = builder.getInt64(1);
  Value *areLong = builder.getTrue();
  std::int64_t copies = 1;
  for (const CountedLoop &loop : facts.nest.loops) {
    const LoopLayout &placed = layout.of(loop);
    if (placed.spread.empty() && !placed.isCollapsed)
      continue;
    Value *trips = layout.inGroups ? nullptr : host.mostTrips(loop);
    if (!trips)
      return builder.getTrue();
    iterations = builder.CreateMul(trips, iterations);
    copies *= placed.copies;
    // Threads with fewer iterations than that take them one by one.
    if (placed.copies > 1)
      areLong = builder.CreateAnd(
          builder.CreateICmpSGE(trips, builder.getInt64(std::int64_t{4} * placed.copies)), areLong);
  }
  return builder.CreateAnd(builder.CreateICmpSGE(iterations, host.threadsToFill(copies)), areLong);
}

ShapeBuilder::ShapeBuilder(IRBuilderBase &builder, HostEvaluator &evaluator,
                           const Mappings &mappings, const Variant &variant,
                           const KernelPlan &kernel, const Layout &layout, bool onCpu,
                           Value *interleaves)
    : builder(builder), facts(*variant.facts), region(facts.nest.region), gpu(region.machine.gpu),
      variant(variant), kernel(kernel), evaluator(evaluator), mappings(mappings), layout(layout),
      onCpu(onCpu), interleaves(interleaves) {
  for (unsigned axis = 0; axis < 3; ++axis)
    threads.at(axis) = number(layout.threadAxes & axisBit(axis) ? 0 : 1);
  if (layout.blockThreads)
    threads[0] = number(layout.blockThreads);
  isUnlimited = !onCpu && gangsAreOnlyALimit(facts, kernel) ? gangsCoverLoop() : builder.getFalse();
}

Value *ShapeBuilder::divideUp(Value *value, Value *by) {
  return builder.CreateUDiv(builder.CreateAdd(value, builder.CreateSub(by, number(1))), by);
}

Value *ShapeBuilder::powerOfTwoAtLeast(Value *positive) {
  Value *zeros = builder.CreateBinaryIntrinsic(
      Intrinsic::ctlz, builder.CreateSub(positive, number(1)), builder.getFalse());
  return builder.CreateShl(number(1), builder.CreateSub(number(64), zeros));
}

Value *ShapeBuilder::iterations(const CountedLoop &loop) {
  Value *count = trips(loop);
  for (const CountedLoop *inner : layout.of(loop).collapsed) {
    Value *more = trips(*inner);
    count = count && more ? builder.CreateMul(count, more) : nullptr;
  }
  return count;
}

Value *ShapeBuilder::work(unsigned axis) {
  Value *most = nullptr;
  for (const CountedLoop &loop : facts.nest.loops) {
    const LoopLayout &placed = layout.of(loop);
    if (placed.spread.empty() || placed.spread.front().of != Of::Block ||
        placed.spread.front().axis != axis)
      continue;
    Value *count = iterations(loop);
    if (!count)
      return number(-1);
    count = builder.CreateSelect(interleaves, divideUp(count, number(placed.copies)), count);
    if (layout.inGroups) {
      for (const Dimension &each : drop_begin(placed.spread))
        count = divideUp(count, threads.at(each.axis));
      count = builder.CreateMul(count, threads.at(axis));
    }
    most = most ? max(most, count) : count;
  }
  return most ? most : number(1);
}

/// A few threads with long loops to run are spread over all multiprocessors.
Value *ShapeBuilder::blockThreads() {
  const bool areBusy = !layout.inGroups && any_of(facts.nest.loops, [&](const CountedLoop &loop) {
    return kernel.shared && kernel.shared->encloses(&loop) && !layout.loops.contains(&loop);
  });
  Value *all = number(1);
  for (unsigned axis = 0; areBusy && axis < 3; ++axis)
    all = builder.CreateMul(min(work(axis), threadsToFill()), all);
  return builder.CreateSelect(areBusy ? builder.CreateICmpULT(all, threadsToFill())
                                      : builder.getFalse(),
                              number(std::int64_t{2} * gpu.warpSize), number(usualBlock));
}

/// Whether the user's sizes have a gang, worker or lane for each iteration of the shared loop.
Value *ShapeBuilder::gangsCoverLoop() {
  const CountedLoop &loop = *kernel.shared;
  Value *trips = evaluator.mostTrips(loop);
  for (const CountedLoop *inner : layout.of(loop).collapsed)
    if (Value *more = inner->place ? evaluator.mostTrips(*inner) : number(1); trips)
      trips = more ? builder.CreateMul(trips, more) : nullptr;
  if (!trips)
    return builder.getFalse();
  for (const bool lanes : {true, false})
    if (Value *asked = askedFor(region, layout, lanes);
        asked && loop.directive &&
        (lanes ? loop.directive->clauses.vector : loop.directive->clauses.worker))
      trips = divideUp(trips, clamp(asked, number(1), number(gpu.largestBlock)));
  // Such a clause may leave out a halo.
  Value *halo = builder.CreateUDiv(trips, number(32));
  return builder.CreateICmpSGE(region.numGangs.front(), builder.CreateSub(trips, halo));
}

Value *ShapeBuilder::partialBytes(const GangReductions &reductions) {
  const Values arrayBytes(map_range(
      reductions.arrays, [&](const CallInst *call) { return evaluator.of(call->getOperand(3)); }));
  return gangway::partialBytes(builder, reductions.scalars, arrayBytes);
}

LaunchShape ShapeBuilder::finish() {
  // Where the number of gangs cannot be observed, the CPU chooses it to suit its cores.
  const bool exact = kernel.gangs == KernelPlan::Gangs::Redundant ||
                     (kernel.gangs == KernelPlan::Gangs::Sharing && !onCpu);
  Values given(map_range(region.numGangs, [&](Value *each) { return max(each, number(1)); }));
  // Gangs that share one loop stand in a line, or those of other dimensions would repeat its work.
  while (kernel.gangs == KernelPlan::Gangs::Sharing && given.size() > 1) {
    Value *last = given.pop_back_val();
    given.back() = builder.CreateMul(given.back(), last);
  }
  const unsigned firstAxis = !onCpu && gangsAreOnlyALimit(facts, kernel)
                                 ? layout.of(*kernel.shared).spread.front().axis
                                 : 0;
  LaunchShape shape{.threads = threads};
  for (unsigned axis = 0; axis < 3; ++axis) {
    Value *gangs = number(exact && !given.empty() ? 1 : 0);
    if (exact && axis >= firstAxis && axis - firstAxis < given.size())
      gangs = given[axis - firstAxis];
    if (firstAxis > 0)
      gangs = min(gangs, number(gpu.mostBlocksAcross));
    shape.gangs.at(axis) = builder.CreateSelect(isUnlimited, number(0), gangs);
    shape.work.at(axis) = work(axis);
  }
  const PrivateLayout privates =
      layOutPrivates(builder, facts, placePrivates(facts, variant, kernel, layout, onCpu),
                     threads[1], [&](const Polynomial &bytes) { return evaluator.of(bytes); });
  shape.blockThreads = blockThreads();
  shape.partialBytes = partialBytes(gangReductionsOf(variant, kernel));
  shape.clearedBytes = number(0);
  shape.privateGangBytes = privates.gangBytes;
  shape.privateThreadBytes = privates.threadBytes;
  shape.rounds = number(layout.leastRounds);
  return shape;
}

} // namespace gangway
