#include "lower/Grain.h"

#include "lower/Emitter.h"
#include "nest/Operations.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {
namespace {

/// Some microseconds in SIMD, against the tenth of one that a gang takes to start and end.
constexpr std::int64_t instructionsOfGang = 1 << 17;
/// Guesses at what the host cannot count.
constexpr std::int64_t unknownTrips = 16, instructionsOfCall = 64;
/// A gang's last strip is only partly filled.
constexpr std::int64_t fewestStrips = 4;
/// Two threads that keep storing to one cache line are slower than one.
constexpr std::int64_t fewestStoredBytes = 256;

bool isRealCall(const Instruction &each) {
  return isa<CallBase>(each) && !isa<IntrinsicInst>(each) &&
         !isOperation(&each, Operation::LoopTag) && !isOperation(&each, Operation::Fold);
}

/// Whatever the work of an iteration.
std::int64_t fewestIterations(Facts &facts, const CountedLoop &loop, const LoopSchedule &placed) {
  std::int64_t fewest = fewestStrips * placed.strip;
  for (const Access *access : facts.memory.in(loop))
    if (access->writes && access->offset && access->loop != &loop)
      if (const std::int64_t step = facts.host.sample(access->offset->coefficient(loop.counter)))
        fewest = std::max(fewest, std::abs(fewestStoredBytes / step));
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
Value *instructionsOf(IRBuilderBase &builder, const Nest &nest, HostEvaluator &host,
                      const CountedLoop &loop) {
  Value *enough = builder.getInt64(instructionsOfGang);
  Value *count = builder.getInt64(ownInstructions(nest, loop));
  for (const CountedLoop *inner : loop.children) {
    Value *trips = host.mostTrips(*inner);
    trips = trips ? host.min(trips, enough) : builder.getInt64(unknownTrips);
    count = builder.CreateAdd(builder.CreateMul(trips, instructionsOf(builder, nest, host, *inner)),
                              count);
  }
  return host.min(count, enough);
}

} // namespace

Value *emitGrain(IRBuilderBase &builder, Facts &facts, HostEvaluator host, const Variant &variant,
                 const KernelPlan &kernel) {
  // A gang with an array of its own has to clear it and add it to the others.
  if (kernel.gangs != KernelPlan::Gangs::Sharing || !kernel.cpu.tallies.empty() ||
      !gangReductionsOf(facts.nest, variant, kernel).arrays.empty())
    return builder.getInt32(0);
  const LoopSchedule &placed = kernel.cpu.of(*kernel.shared);
  const CountedLoop &counted = placed.fused.empty() ? *kernel.shared : *placed.fused.back();
  Value *grain = builder.CreateUDiv(builder.getInt64(instructionsOfGang),
                                    instructionsOf(builder, facts.nest, host, counted));
  return builder.CreateTrunc(
      host.max(grain, builder.getInt64(fewestIterations(facts, counted, placed))),
      builder.getInt32Ty());
}

} // namespace gangway
