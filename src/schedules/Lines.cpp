#include "schedules/Lines.h"

#include "host/Shape.h"
#include "kernel/Privates.h"
#include "plan/Partition.h"
#include "schedules/Placement.h"
#include "schedules/Table.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

using Of = Dimension::Of;
using Kind = Staging::Kind;

/// A shorter sweep does not repay the filling of its ring.
constexpr std::int64_t shortestSweep = 16;
/// Where most streams are transposed, a warp takes only so many lines. Its tiles are then long, and
/// a few thousand lines give each multiprocessor several warps.
constexpr unsigned transposedLines = 8;
constexpr unsigned mostTiles = 4, fewestTiles = 2;
/// Of a tile that each thread fetches for itself.
constexpr unsigned widestOwnTile = 16;
/// Iterations are unrolled up to so many, or so many instructions.
constexpr std::int64_t mostUnrolling = 8, largestUnrolled = 64;

/// A light loop has at most so many instructions for each byte that it reads or writes.
constexpr std::int64_t instructionsOfByte = 2;
/// More arrays than this would each get too little of shared memory.
constexpr size_t mostScratch = 4;

/// About how many of the card's instructions it takes. Those of subscripts are not counted.
std::int64_t costOf(const Instruction &instruction) {
  constexpr std::int64_t division = 16, function = 40;
  if (instruction.getOpcode() == Instruction::FDiv || instruction.isIntDivRem())
    return division;
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (call && call->getType()->isFloatingPointTy() &&
      !is_contained({Intrinsic::fma, Intrinsic::fmuladd, Intrinsic::fabs, Intrinsic::minnum,
                     Intrinsic::maxnum, Intrinsic::arithmetic_fence},
                    call->getIntrinsicID()))
    return function;
  return isa<LoadInst, StoreInst, SelectInst, FPMathOperator>(instruction);
}

/// Of one iteration.
std::int64_t costOf(Facts &facts, const CountedLoop &loop) {
  constexpr std::int64_t unknown = 1 << 20;
  std::int64_t cost = 1;
  for (const BasicBlock *block : loop.cycle->blocks())
    if (facts.nest.loopOf(block) == &loop)
      for (const Instruction &each : *block)
        cost += costOf(each);
  for (const CountedLoop *inner : loop.children)
    cost += isShort(facts, *inner)
                ? facts.host.tripsOf(*inner).constantTerm() * costOf(facts, *inner)
                : unknown;
  return loop.cycle->getSubLoops().size() > loop.children.size()
             ? unknown
             : std::clamp<std::int64_t>(cost, 1, unknown);
}

/// Whether all the long loops of a line are light, and the host can count them.
bool isLight(Facts &facts, const CountedLoop &line) {
  const auto isLightLoop = [&](const CountedLoop *loop) {
    std::int64_t bytes = 0;
    for (const Access *access : facts.memory.in(*loop))
      bytes += static_cast<std::int64_t>(access->bytes) *
               (access->loop == loop ? 1 : facts.host.tripsOf(*access->loop).constantTerm());
    return facts.host.canBoundTrips(*loop) && costOf(facts, *loop) <= instructionsOfByte * bytes;
  };
  return line.cycle->getSubLoops().size() == line.children.size() &&
         all_of(line.children, isLightLoop);
}

class LinePlanner {
public:
  LinePlanner(const Variant &variant, const Band &band)
      : facts(*variant.facts), variant(variant), gpu(facts.nest.region.machine.gpu),
        plan{band, chooseAcross(band), gpu.warpSize} {}

  std::optional<LinePlan> run() {
    findSweeps(*plan.band.back());
    std::int64_t lead = 0; // Of the transposed streams over the others.
    for (StagedSweep &sweep : plan.sweeps)
      for (const Stream &stream : sweep.streams) {
        sweep.staging.push_back({kindOf(sweep, stream)});
        if (isOwn(stream))
          lead += sweep.staging.back().kind == Kind::Transposed ? 1 : -1;
      }
    for (const StagedSweep &sweep : plan.sweeps)
      for (const Stream &stream : sweep.streams)
        if (stream.isFetched && plan.sweeps.size() > 1)
          plan.loneSlotBytes = std::max(plan.loneSlotBytes, PowerOf2Ceil(stream.bytes));
    plan.isLight = isLight(facts, *plan.band.back());
    if (lead > 0 && plan.isLight)
      plan.lines = transposedLines;
    const std::vector<const Object *> scratch = findScratch();
    ringBytes = gpu.sharedBytes / (scratch.empty() ? 2 : 3);
    erase_if(plan.sweeps, [&](StagedSweep &sweep) { return !fitRing(sweep); });
    if (plan.sweeps.empty())
      return std::nullopt;
    placeScratch(scratch);
    return std::move(plan);
  }

private:
  const CountedLoop *chooseAcross(const Band &band) const {
    const auto cost = [&](const CountedLoop *loop) {
      return std::pair(isShort(facts, *loop), scatterOf(facts, *loop, *band.back()));
    };
    return *min_element(reverse(band), [&](const CountedLoop *first, const CountedLoop *second) {
      return cost(first) < cost(second);
    });
  }

  /// Whether no other line has the stream's elements. What lines share is likely to be cached.
  [[nodiscard]] bool isOwn(const Stream &stream) const {
    return none_of(plan.band, [&](const CountedLoop *loop) {
      return stream.start.coefficient(loop->counter).isZero() && !isShort(facts, *loop);
    });
  }

  void findSweeps(const CountedLoop &scope) {
    for (const CountedLoop *loop : scope.children)
      if (std::optional<Sweep> sweep = findSweep(variant, *loop); !sweep)
        findSweeps(*loop);
      else if (any_of(sweep->streams, [&](const Stream &each) { return isOwn(each); }))
        plan.sweeps.push_back({std::move(*sweep)});
  }

  [[nodiscard]] Kind kindOf(const Sweep &sweep, const Stream &stream) const {
    const auto isKnown = [&](Value *atom) {
      return facts.host.has(atom) ||
             any_of(plan.band, [&](const CountedLoop *loop) { return loop->counter == atom; });
    };
    // To help, a lane must find the elements of any line, and reach the sweep without one.
    if (sweep.loop->parent != plan.band.back() || !sweep.loop->unconditional ||
        !facts.host.has(facts.host.tripsOf(*sweep.loop)) || !stream.start.allAtoms(isKnown))
      return Kind::Own;
    const Polynomial apart = stream.start.coefficient(plan.across->counter);
    if (apart.isZero() && !stream.isWritten)
      return Kind::Common;
    const std::int64_t step = std::abs(facts.host.sample(stream.step));
    return step < std::abs(facts.host.sample(apart)) &&
                   std::cmp_less(step, gpu.warpSize * stream.bytes)
               ? Kind::Transposed
               : Kind::Own;
  }

  /// Places the streams for the sweep's width and tiles, and returns the bytes that they take.
  std::uint64_t layOut(StagedSweep &sweep) const {
    // A spare element keeps the lines of a transposed tile in different banks.
    const auto bytesOf = [&](const Stream &stream, const Staging &staging) {
      const std::uint64_t lines = staging.kind == Kind::Common ? 1 : plan.lines;
      const unsigned spare = staging.kind == Kind::Transposed ? 1 : 0;
      return alignTo(lines * (sweep.width + spare) * plan.slotBytes(sweep, stream), gpu.wideBytes);
    };
    std::uint64_t bytes = 0;
    for (const auto [stream, staging] : zip_equal(sweep.streams, sweep.staging))
      if (stream.isFetched)
        staging.fetched = std::exchange(bytes, bytes + bytesOf(stream, staging));
    sweep.tileBytes = bytes;
    bytes *= sweep.tiles;
    for (const auto [stream, staging] : zip_equal(sweep.streams, sweep.staging))
      if (staging.kind == Kind::Transposed && !stream.deferred.empty())
        staging.stored = std::exchange(bytes, bytes + bytesOf(stream, staging));
    return bytes;
  }

  /// Chooses the widest tiles that leave room for several warps on a multiprocessor. Returns false
  /// if not even the least ring fits.
  bool fitRing(StagedSweep &sweep) {

    sweep.tiles = mostTiles;
    sweep.width = sweep.transposes() ? gpu.warpSize : widestOwnTile;
    // Transposed tiles that are narrower than a sector gain nothing, so they may take all the room.
    const auto narrowest = static_cast<unsigned>(gpu.sectorBytes / sizeof(double));
    while (sweep.transposes() && sweep.width > narrowest && layOut(sweep) > ringBytes)
      sweep.width /= 2;
    if (sweep.transposes() && layOut(sweep) > gpu.sharedBytes)
      sweep.staging.assign(sweep.streams.size(), {});
    while (!sweep.transposes() && sweep.width > 1 && layOut(sweep) > ringBytes)
      sweep.width /= 2;
    while (sweep.tiles > fewestTiles && layOut(sweep) > gpu.sharedBytes)
      --sweep.tiles;
    const std::uint64_t bytes = layOut(sweep);
    if (bytes > gpu.sharedBytes)
      return false;
    plan.sharedBytes = std::max(plan.sharedBytes, bytes);
    sweep.unrolling = bit_floor<unsigned>(
        std::clamp<std::int64_t>(largestUnrolled / costOf(facts, *sweep.loop), 1,
                                 std::min<std::int64_t>(mostUnrolling, sweep.width)));
    return true;
  }

  /// The private arrays that long loops go through.
  [[nodiscard]] std::vector<const Object *> findScratch() const {
    SetVector<const Object *, std::vector<const Object *>> arrays;
    for (const Access *access : facts.memory.in(*plan.band.back()))
      if (const Object &object = *access->object;
          object.kind == Object::Kind::Private && is_contained(plan.band, object.scope) &&
          access->loop != plan.band.back() && !isShort(facts, *access->loop) && access->offset &&
          !access->offset->coefficient(access->loop->counter).isZero() &&
          facts.host.has(cast<AllocaInst>(object.root)->getArraySize()) &&
          elementBytesOf(facts, object))
        arrays.insert(&object);
    if (!plan.isLight || arrays.size() > mostScratch)
      return {};
    return arrays.takeVector();
  }

  /// The arrays have equal shares of what the ring has left.
  void placeScratch(ArrayRef<const Object *> arrays) {
    for (const auto [index, object] : enumerate(arrays)) {
      const std::uint64_t share =
          alignDown((gpu.sharedBytes - plan.sharedBytes) / (arrays.size() - index) / plan.lines,
                    gpu.wideBytes);
      const std::uint64_t bytes =
          alignTo(bytesOf(facts, *cast<AllocaInst>(object->root)).asConstant().value_or(INT32_MAX),
                  gpu.wideBytes);
      plan.scratch.push_back({object, plan.sharedBytes, std::min(bytes, share), bytes <= share});
      plan.sharedBytes += plan.scratch.back().bytes * plan.lines;
    }
  }

  Facts &facts;
  const Variant &variant;
  const GpuModel &gpu;
  std::uint64_t ringBytes = 0; ///< What a ring should keep to.
  LinePlan plan;
};

class LineSchedule : public Schedule {
public:
  LineSchedule(Layout layout, LinePlan plan) : Schedule(std::move(layout)), plan(std::move(plan)) {}

  [[nodiscard]] std::string name() const override { return "lines"; }
  [[nodiscard]] bool keepsOrder() const override { return true; }
  void emit(const KernelJob &job) const override { emitLines(job, plan); }

  [[nodiscard]] std::vector<std::string> describe() const override {
    std::vector<std::string> lines;
    lines.reserve(plan.sweeps.size() + plan.scratch.size());
    for (const StagedSweep &sweep : plan.sweeps)
      lines.push_back(formatv("If {0}, loads of the loop at line {1} run {2} iterations ahead{3}",
                              servesMany() ? "lines are long" : "threads are few",
                              sweep.loop->location.line, (sweep.tiles - 1) * sweep.width,
                              sweep.transposes() ? ", transposed in shared memory" : ""));
    for (const Scratch &each : plan.scratch)
      lines.push_back(formatv("If lines are long, {0}private {1} is in shared memory",
                              each.isWhole ? "" : "the start of ", each.object->name));
    return lines;
  }

  Value *suits(ShapeBuilder &host) const override {
    IRBuilderBase &builder = host.builder;
    Value *longest = host.number(0);
    Value *all = host.isAtLeast(host.trips(*plan.across), plan.lines / 2);
    for (const StagedSweep &sweep : plan.sweeps) {
      longest = host.max(host.trips(*sweep.loop), longest);
      all = builder.CreateAnd(areApart(host, sweep), all);
    }
    Value *areFew = builder.CreateICmpSLE(host.iterations(*plan.band.front()),
                                          host.threadsToFill(plan.isLight ? 2 : 1));
    all = builder.CreateAnd(
        servesMany() ? builder.CreateOr(areFew, dominate(host, longest)) : areFew, all);
    if (!host.region.numGangs.empty())
      all = builder.CreateAnd(host.isUnlimited, all);
    return builder.CreateAnd(host.isAtLeast(longest, shortestSweep), all);
  }

  LaunchShape shape(ShapeBuilder &host) const override {
    LaunchShape shape = host.finish();
    Value *lanes = host.builder.CreateMul(
        host.divideUp(host.trips(*plan.across), host.number(plan.lines)), host.threads[0]);
    for (const CountedLoop *loop : plan.band)
      if (loop != plan.across)
        lanes = host.builder.CreateMul(lanes, host.trips(*loop));
    shape.work[0] = lanes;
    return shape;
  }

private:
  /// Otherwise many threads do as well on a grid, where some have their data while others wait.
  [[nodiscard]] bool servesMany() const {
    return plan.isLight &&
           (!plan.scratch.empty() ||
            any_of(plan.sweeps, [](const StagedSweep &each) { return each.transposes(); }));
  }

  /// Whether sweeps of `longest` iterations, with their scratch mostly in shared memory, are most
  /// of a line's work.
  Value *dominate(ShapeBuilder &host, Value *longest) const {
    Value *all = host.builder.getTrue();
    const auto require = [&](Value *size, Value *half) {
      all = host.builder.CreateAnd(
          host.builder.CreateICmpSLE(size, host.builder.CreateShl(half, 1)), all);
    };
    for (const CountedLoop *loop : plan.band.back()->children)
      require(host.trips(*loop), longest);
    for (const Scratch &each : plan.scratch)
      require(host.valueOf(bytesOf(host.facts, *cast<AllocaInst>(each.object->root))),
              host.builder.getInt64(each.bytes));
    return all;
  }

  /// Whether no byte that `sweep` stores is in two elements of its streams.
  static Value *areApart(ShapeBuilder &host, const Sweep &sweep) {
    IRBuilderBase &builder = host.builder;
    const auto magnitude = [&](const Polynomial &value) -> Value * {
      if (const std::optional<std::int64_t> constant = value.asConstant())
        return host.number(std::abs(*constant));
      return builder.CreateBinaryIntrinsic(Intrinsic::abs, host.valueOf(value), builder.getFalse());
    };
    Value *apart = builder.getTrue();
    for (const Stream &stream : sweep.streams)
      if (stream.isWritten)
        apart = builder.CreateAnd(
            apart, builder.CreateICmpUGE(magnitude(stream.step), builder.getInt64(stream.bytes)));
    Value *trips = host.trips(*sweep.loop);
    for (const StreamGap &gap : sweep.gaps) {
      Value *distance = magnitude(gap.distance);
      Value *step = host.max(magnitude(gap.step), host.number(1));
      Value *bytes = builder.getInt64(gap.bytes);
      Value *reach = builder.CreateMul(step, builder.CreateAdd(trips, host.number(gap.newest - 1)));
      Value *phase = builder.CreateURem(distance, step);
      Value *interleave =
          builder.CreateAnd(builder.CreateICmpUGE(phase, bytes),
                            builder.CreateICmpULE(builder.CreateAdd(phase, bytes), step));
      apart = builder.CreateAnd(
          apart, builder.CreateOr(builder.CreateICmpSGE(distance, builder.CreateAdd(reach, bytes)),
                                  interleave));
    }
    return apart;
  }

  LinePlan plan;
};

Schedules match(const Variant &variant, const KernelPlan &kernel) {
  Facts &facts = *variant.facts;
  if (!kernel.shared || (!facts.nest.region.numGangs.empty() && !gangsAreOnlyALimit(facts, kernel)))
    return {};
  const Band band = bandFrom(facts, variant, *kernel.shared);
  if (wantsThreadsInside(variant, *band.back(), band) || any_of(band, [&](const CountedLoop *loop) {
        return !loop->carried().empty() || !loop->arrayReductions.empty() ||
               !facts.host.has(facts.host.tripsOf(*loop));
      }))
    return {};
  std::optional<LinePlan> plan = LinePlanner(variant, band).run();
  if (!plan)
    return {};
  Layout layout;
  layout.threadAxes = axisBit(0);
  layout.blockThreads = facts.nest.region.machine.gpu.warpSize;
  for (const CountedLoop *loop : drop_begin(band))
    layout.collapse(*band.front(), *loop);
  // With one wave of blocks, the scratch that is not in shared memory is reused from the cache.
  if (any_of(plan->scratch, [](const Scratch &each) { return !each.isWhole; }))
    layout.leastRounds = INT32_MAX;
  layout.loops[band.front()].spread = {{Of::Block, 0}, {Of::Thread, 0}};
  return only(std::make_unique<LineSchedule>(std::move(layout), std::move(*plan)));
}

} // namespace

const ScheduleKind schedules::lines{.isSpecial = true, .heedsNumGangs = true, .match = match};

} // namespace gangway
