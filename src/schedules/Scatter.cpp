// The schedule for a loop that updates large arrays atomically, as in the assembly of a mesh or the
// deposit of particles. Such loops mostly go in the order of one array's elements, so neighbouring
// lanes that update the same element join their terms, and the first of them makes the update.
#include "host/Shape.h"
#include "kernel/Emitter.h"
#include "schedules/AtomicTargets.h"
#include "schedules/Table.h"

#include "abi/gangway_simt.h"

using namespace llvm;

namespace gangway {
namespace {

/// Beyond so many times what a block can count for itself, too few updates would fall in that part.
constexpr std::int64_t largestHistogram = 4;

class ScatterEmitter : public Emitter {
public:
  ScatterEmitter(const KernelJob &job, ArrayRef<AtomicTarget> targets)
      : Emitter(job), targets(targets) {}

protected:
  void emitEffect(Instruction &original, Copy &copy) override {
    auto *update = dyn_cast<AtomicRMWInst>(&original);
    const std::vector<const Access *> accesses = facts.memory.of(update);
    const auto *target = find_if(targets, [&](const AtomicTarget &each) {
      return !accesses.empty() && each.object == accesses.front()->object;
    });
    if (target == targets.end()) {
      clone(original, copy);
      return;
    }
    Value *term = copy[update->getValOperand()];
    const Values joined = emitIf(
        builder, threads.isWholeWarp(),
        [&] { return joinRuns(copy[update->getPointerOperand()], term, {target->fold, term}); },
        [&] { return Values{term, builder.getTrue()}; });
    emitWhen(builder, joined[1],
             [&] { cast<Instruction>(clone(original, copy))->setOperand(1, joined[0]); });
  }

private:
  /// Gives the total of the terms from this lane to the end of its run, and whether it starts that.
  Values joinRuns(Value *place, Value *term, const Reducer &reducer) {
    const Axes block = threads.axes();
    Type *word = builder.getInt32Ty();
    Value *lane =
        builder.CreateTrunc(builder.CreateAnd(threads.rank(block), gpu.warpSize - 1), word);
    // A shuffle freezes its value, and LLVM would lose the address space of a frozen pointer.
    Value *address = threads.opaque(builder.CreatePtrToInt(place, builder.getInt64Ty()));
    Value *before = threads.shuffle(block, GW_SHUFFLE_UP, address, builder.getInt32(1));
    Value *isFirst =
        builder.CreateOr(builder.CreateIsNull(lane), builder.CreateICmpNE(address, before));
    // A bit for each lane that ends a run.
    Value *ends =
        builder.CreateOr(builder.CreateLShr(threads.ballot(isFirst), 1), 1U << (gpu.warpSize - 1));
    Value *further = builder.CreateBinaryIntrinsic(Intrinsic::cttz, builder.CreateLShr(ends, lane),
                                                   builder.getTrue());
    return {joinFrom(1, further, term, reducer), isFirst};
  }

  /// `term` is the total of `distance` lanes, of which the run may have fewer. It goes on for
  /// `further`.
  Value *joinFrom(unsigned distance, Value *further, Value *term, const Reducer &reducer) {
    if (distance == gpu.warpSize)
      return term;
    Value *isInRun = builder.CreateICmpUGE(further, builder.getInt32(distance));
    const auto step = [&] {
      Value *next =
          threads.shuffle(threads.axes(), GW_SHUFFLE_DOWN, term, builder.getInt32(distance));
      Value *longer = builder.CreateSelect(isInRun, reducer.combine(builder, term, next), term);
      return Values{joinFrom(2 * distance, further, longer, reducer)};
    };
    return emitIf(builder, builder.CreateIsNotNull(threads.ballot(isInRun)), step,
                  [&] { return Values{term}; })[0];
  }

  ArrayRef<AtomicTarget> targets;
};

class ScatterSchedule : public Schedule {
public:
  ScatterSchedule(std::unique_ptr<Schedule> grid, std::vector<AtomicTarget> targets)
      : Schedule(grid->layout), grid(std::move(grid)), targets(std::move(targets)) {}

  [[nodiscard]] std::string name() const override { return "scattered"; }
  void emit(const KernelJob &job) const override { ScatterEmitter(job, targets).run(); }
  LaunchShape shape(ShapeBuilder &host) const override { return grid->shape(host); }

  [[nodiscard]] std::vector<std::string> describe() const override {
    std::vector<std::string> lines;
    lines.reserve(targets.size());
    for (const AtomicTarget &target : targets)
      lines.push_back("Atomic updates of " + target.object->name + " are joined in each warp" +
                      (target.extent ? "" : " instead, if it is large"));
    return lines;
  }

  Value *suits(ShapeBuilder &host) const override {
    const auto least = largestHistogram * static_cast<std::int64_t>(host.gpu.histogramBytes);
    Value *areLarge = host.builder.getTrue();
    for (const AtomicTarget &target : targets)
      if (!target.extent)
        areLarge = host.builder.CreateAnd(
            host.isAtLeast(host.presentBytes(*target.object->capture), least), areLarge);
    return areLarge;
  }

private:
  std::unique_ptr<Schedule> grid;
  std::vector<AtomicTarget> targets;
};

Schedules match(const Variant &variant, const KernelPlan &kernel) {
  std::vector<AtomicTarget> targets = findAtomicTargets(variant, kernel);
  const auto isHistogram = [&](const AtomicTarget &each) {
    return each.extent && *each.extent <= variant.facts->nest.region.machine.gpu.histogramBytes;
  };
  if (targets.empty() || any_of(targets, isHistogram))
    return {};
  Schedules grids = schedules::grid.match(variant, kernel);
  if (grids.empty() || !grids.front()->layout.threadAxes)
    return {};
  // The updates bound the speed, so a thread gains nothing from several iterations.
  Layout &layout = grids.front()->layout;
  layout.wide.clear();
  for (auto &[loop, placed] : layout.loops) {
    placed.copies = 1;
    placed.consecutive = false;
  }
  return only(std::make_unique<ScatterSchedule>(std::move(grids.front()), std::move(targets)));
}

} // namespace

const ScheduleKind schedules::scatter{.isSpecial = true, .match = match};

} // namespace gangway
