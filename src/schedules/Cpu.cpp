// The schedule for the CPU, where a gang is one thread and takes a contiguous share of a gang loop.
#include "host/Shape.h"
#include "kernel/Emitter.h"
#include "nest/Operations.h"
#include "plan/Partition.h"
#include "schedules/Bands.h"
#include "schedules/Table.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {

namespace {

/// Enough to stream through memory, and few enough to keep the sums in the nearest cache.
constexpr unsigned streamingStrip = 512;
/// Enough to use whole cache lines across a transposition.
constexpr unsigned crossingStrip = 32;

/// A loop whose length is data, and that gathers, is too short to repay SIMD.
bool isSparseRow(Facts &facts, const CountedLoop &loop) {
  return loop.parent && !facts.host.canBoundTrips(loop) &&
         any_of(facts.memory.in(loop), [&](const Access *access) {
           return access->offset && !access->offset->allAtoms([&](Value *atom) {
             return atom == loop.counter || !loop.defines(atom);
           });
         });
}

unsigned stripOf(Facts &facts, const Variant &variant, const CountedLoop &loop) {
  const CountedLoop *inner = soleInnerLoop(facts, variant, loop);
  if (!inner || !variant.of(loop).parallel || !inner->cycle->isInnermost() ||
      !loop.carried().empty() || hasPrivateMemory(facts, loop) || isShort(facts, loop) ||
      isShort(facts, *inner))
    return 0;
  if (crosses(facts, loop, *inner, *inner) && crosses(facts, *inner, loop, *inner) &&
      inner->carried().empty())
    return crossingStrip;
  // A sequential loop has no SIMD of its own to lose.
  const double gain = variant.of(*inner).parallel ? 1 : 2;
  return scatterOf(facts, loop, *inner) < gain * scatterOf(facts, *inner, *inner) ? streamingStrip
                                                                                  : 0;
}

Layout placeOnCores(Facts &facts, const Variant &variant, const KernelPlan &kernel) {
  Layout layout;
  std::vector<const CountedLoop *> pending = topLoops(kernel);
  while (!pending.empty()) {
    const CountedLoop &loop = *pending.back();
    pending.pop_back();
    append_range(pending, loop.children);
    if (layout.of(loop).isCollapsed && kernel.gangs == KernelPlan::Gangs::Redundant)
      continue;
    if (loop.children.empty() && variant.of(loop).parallel &&
        !(loop.parent && layout.of(*loop.parent).strip) && !isSparseRow(facts, loop) &&
        !isNotWorthATest(facts, variant, loop))
      layout.loops[&loop].simd = true;
    // A strip goes through all of its inner loop, of which a gang has only its share.
    const bool holdsGangLoop = any_of(
        loop.children, [&](const CountedLoop *inner) { return isGangLoop(facts, kernel, *inner); });
    if (const unsigned strip =
            variant.isFallback || holdsGangLoop ? 0 : stripOf(facts, variant, loop))
      layout.loops[&loop].strip = strip;
    if (!isGangLoop(facts, kernel, loop))
      continue;

    LoopLayout &gang = layout.loops[&loop];
    const bool redundant = kernel.gangs == KernelPlan::Gangs::Redundant;
    gang.spread = {
        {Dimension::Of::Block, redundant ? loop.directive->clauses.gangDimension - 1 : 0}};
    gang.leadsBand = gang.acrossGangs = true;
    gang.inChunks = redundant && loop.chunk && isDealtInChunks(facts, variant, loop);
    if (gang.inChunks) {
      gang.simd = false;
      gang.strip = 0;
      // Chunks are of the iterations of all the collapsed loops.
      const Band band = bandFrom(facts, variant, loop);
      for (size_t depth = 1; depth < rectangularDepth(facts, variant, band) && band[depth]->place;
           ++depth) {
        gang.collapsed.push_back(band[depth]);
        layout.loops[band[depth]].isCollapsed = true;
      }
    }
    if (redundant)
      continue;
    // The innermost loop is left whole for SIMD.
    const Band band = bandFrom(facts, variant, loop);
    size_t depth = rectangularDepth(facts, variant, band);
    if (depth > 1 && band[depth - 1]->children.empty())
      --depth;
    // So is one that runs in strips.
    while (depth > 1 && stripOf(facts, variant, *band[depth - 1]))
      --depth;
    for (const CountedLoop *inner : ArrayRef(band).slice(1, depth - 1)) {
      gang.collapsed.push_back(inner);
      layout.loops[inner].isCollapsed = true;
    }
  }
  return layout;
}

/// Some microseconds in SIMD, against the tenth of one that a gang takes to start and end.
constexpr std::int64_t instructionsOfGang = 1 << 17;
/// Guesses at what the host cannot count.
constexpr std::int64_t unknownTrips = 16, instructionsOfCall = 64;
/// A gang's last strip is only partly filled.
constexpr std::int64_t fewestStrips = 4;
/// Two threads that keep storing to one cache line are slower than one.
constexpr std::int64_t fewestStoredLines = 4;

bool isRealCall(const Instruction &each) {
  return isa<CallBase>(each) && !isa<IntrinsicInst>(each) &&
         !isOperation(&each, Operation::LoopTag) && !isOperation(&each, Operation::Fold);
}

/// Whatever the work of an iteration.
std::int64_t fewestIterations(Facts &facts, const CountedLoop &loop, const LoopLayout &placed) {
  std::int64_t fewest = fewestStrips * placed.strip;
  for (const Access *access : facts.memory.in(loop))
    if (access->writes && access->offset && access->loop != &loop)
      if (const std::int64_t step = facts.host.sample(access->offset->coefficient(loop.counter)))
        fewest = std::max(fewest, std::abs(fewestStoredLines *
                                           facts.nest.region.machine.cpu.cacheLineBytes / step));
  return fewest;
}

/// Of one iteration, without its counted loops.
std::int64_t ownInstructions(const Nest &nest, const CountedLoop &loop) {
  std::int64_t count = 0;
  for (const BasicBlock *block : loop.cycle->blocks()) {
    if (nest.loopOf(block) != &loop)
      continue;
    const bool repeats = any_of(loop.cycle->getSubLoops(),
                                [&](const Loop *uncounted) { return uncounted->contains(block); });
    const std::int64_t times = repeats ? unknownTrips : 1;
    for (const Instruction &each : *block)
      count += times * (isRealCall(each) ? instructionsOfCall : 1);
  }
  return count;
}

/// An estimate for one iteration, from 1 to `instructionsOfGang`.
Value *instructionsOf(ShapeBuilder &host, const CountedLoop &loop) {
  IRBuilderBase &builder = host.builder;
  Value *enough = builder.getInt64(instructionsOfGang);
  Value *count = builder.getInt64(ownInstructions(host.facts.nest, loop));
  for (const CountedLoop *inner : loop.children) {
    Value *trips = host.trips(*inner);
    trips = trips ? host.min(trips, enough) : builder.getInt64(unknownTrips);
    count = builder.CreateAdd(builder.CreateMul(trips, instructionsOf(host, *inner)), count);
  }
  return host.min(count, enough);
}

class CpuSchedule : public Schedule {
public:
  using Schedule::Schedule;

  [[nodiscard]] std::string name() const override { return "cores"; }
  void emit(const KernelJob &job) const override { Emitter(job).run(); }

  /// Its `rounds` are the fewest iterations that repay a gang of their own, so that threads that
  /// finish early can help the others. With 0, each core has one gang.
  LaunchShape shape(ShapeBuilder &host) const override {
    LaunchShape shape = host.finish();
    const CountedLoop *shared = host.kernel.shared;
    // A gang with an array of its own has to clear it and add it to the others.
    if (!shared || !shared->arrayReductions.empty())
      return shape;
    const LoopLayout &placed = layout.of(*shared);
    const CountedLoop &counted = placed.collapsed.empty() ? *shared : *placed.collapsed.back();
    shape.rounds = host.max(
        host.builder.CreateUDiv(host.number(instructionsOfGang), instructionsOf(host, counted)),
        host.number(fewestIterations(host.facts, counted, placed)));
    return shape;
  }
};

Schedules match(const Variant &variant, const KernelPlan &kernel) {
  return only(std::make_unique<CpuSchedule>(placeOnCores(*variant.facts, variant, kernel)));
}

} // namespace

const ScheduleKind schedules::cpu{.target = ScheduleKind::Target::Cpu, .match = match};

} // namespace gangway
