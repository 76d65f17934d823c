// The schedule for a loop whose threads update an array atomically at few places, as in a
// histogram. Each block keeps its own counts, and adds them to the array as the loop ends. The
// loops are laid out by the general schedule that would have served.
#include "host/Shape.h"
#include "kernel/Emitter.h"
#include "schedules/AtomicTargets.h"
#include "schedules/Table.h"

using namespace llvm;

namespace gangway {
namespace {

constexpr size_t mostHistograms = 4;
constexpr unsigned replicasAtOnce = 8;

/// An array that the shared loop only updates atomically. A block counts its first `slots`
/// elements.
struct Histogram {
  const Object *object;
  AtomicRMWInst *update; ///< One of the updates, which all have its operator and type.
  Fold fold;
  std::uint64_t slots;
  unsigned replicas; ///< Of each slot, so that the lanes of a warp seldom meet.
};

std::uint64_t bytesOf(const Histogram &histogram) {
  return histogram.update->getType()->getScalarSizeInBits() / 8;
}

std::vector<Histogram> findHistograms(const Variant &variant, const KernelPlan &kernel) {
  const GpuModel &gpu = variant.facts->nest.region.machine.gpu;
  const std::uint64_t budget = gpu.histogramBytes;
  std::vector<Histogram> histograms;
  std::vector<std::optional<std::uint64_t>> extents;
  for (const auto &[object, update, fold, extent] : findAtomicTargets(variant, kernel))
    if (extent.value_or(0) <= budget && histograms.size() < mostHistograms) {
      histograms.push_back({object, update, fold, 0, 1});
      extents.push_back(extent);
    }
  for (const auto [histogram, extent] : zip_equal(histograms, extents)) {
    const std::uint64_t share = bit_floor(budget / histograms.size());
    const std::uint64_t bytes = bytesOf(histogram);
    const std::uint64_t window = std::clamp(bit_ceil(extent.value_or(share)), bytes, share);
    histogram.slots = window / bytes;
    histogram.replicas = std::min<std::uint64_t>(share / window, gpu.warpSize);
  }
  return histograms;
}

/// A block's own counts. Every thread of the block must reach its construction, and `finish`.
class BlockHistogram {
public:
  /// Clears the counts. `array` is the address of the updated object.
  BlockHistogram(IRBuilderBase &builder, Threads &threads, const Histogram &histogram,
                 Value *array);

  /// Applies the update to the block's count for `address`, or calls `direct` if it has none.
  void update(Value *address, Value *value, function_ref<void()> direct);
  /// Applies the counts to the array. It touches only elements that were updated.
  void finish();

private:
  void apply(Value *address, Value *value);

  IRBuilderBase &builder;
  Threads &threads;
  const Histogram &histogram;
  Reducer reducer;
  Value *array;
  Value *counts;
};

BlockHistogram::BlockHistogram(IRBuilderBase &builder, Threads &threads, const Histogram &histogram,
                               Value *array)
    : builder(builder), threads(threads), histogram(histogram),
      reducer(histogram.fold, histogram.update->getType()), array(array),
      counts(threads.blockMemory(histogram.slots * histogram.replicas * bytesOf(histogram))) {
  const Axes block = threads.axes();
  emitFor(builder,
          {threads.rank(block),
           builder.getInt64(histogram.slots * histogram.replicas),
           threads.count(block),
           {neverUnroll(builder.getContext())}},
          {}, [&](Value *index, const Values &) {
            builder.CreateStore(reducer.identity(),
                                builder.CreateGEP(reducer.type(), counts, index));
            return Values();
          });
  threads.barrier(block);
}

void BlockHistogram::apply(Value *address, Value *value) {
  builder.CreateAtomicRMW(histogram.update->getOperation(), address, value,
                          Align(bytesOf(histogram)), AtomicOrdering::Monotonic);
}

void BlockHistogram::update(Value *address, Value *value, function_ref<void()> direct) {
  Value *offset = builder.CreatePtrDiff(builder.getInt8Ty(), address, array);
  Value *outside = builder.CreateAnd(offset, ~((histogram.slots - 1) * bytesOf(histogram)));
  emitIf(
      builder, builder.CreateIsNull(outside),
      [&] {
        Value *replica = builder.CreateAnd(threads.rank(threads.axes()), histogram.replicas - 1);
        Value *count =
            builder.CreatePtrAdd(builder.CreateGEP(reducer.type(), counts, replica),
                                 builder.CreateMul(offset, builder.getInt64(histogram.replicas)));
        if (threads.axes())
          apply(count, value);
        else
          builder.CreateStore(
              reducer.combine(builder, builder.CreateLoad(reducer.type(), count), value), count);
        return Values();
      },
      [&] {
        direct();
        return Values();
      });
}

void BlockHistogram::finish() {
  const Axes block = threads.axes();
  Type *type = reducer.type();
  threads.barrier(block);
  const LoopRange slots{threads.rank(block),
                        builder.getInt64(histogram.slots),
                        threads.count(block),
                        {neverUnroll(builder.getContext())}};
  emitFor(builder, slots, {}, [&](Value *slot, const Values &) {
    Value *first = builder.CreateGEP(type, counts,
                                     builder.CreateMul(slot, builder.getInt64(histogram.replicas)));
    // Written out, the loop would take more registers than the counting does.
    const LoopRange replicas{builder.getInt64(0),
                             builder.getInt64(histogram.replicas),
                             builder.getInt64(1),
                             {unrollBy(builder.getContext(), replicasAtOnce)}};
    Value *total =
        emitFor(builder, replicas, {reducer.identity()}, [&](Value *replica, const Values &sum) {
          // Each thread starts at a different replica, and so at a different bank.
          Value *index =
              builder.CreateAnd(builder.CreateAdd(slot, replica), histogram.replicas - 1);
          return Values{reducer.combine(
              builder, sum[0], builder.CreateLoad(type, builder.CreateGEP(type, first, index)))};
        })[0];
    Type *bits = builder.getIntNTy(8 * bytesOf(histogram));
    emitWhen(builder,
             builder.CreateICmpNE(builder.CreateBitCast(total, bits),
                                  builder.CreateBitCast(reducer.identity(), bits)),
             [&] { apply(builder.CreateGEP(type, array, slot), total); });
    return Values();
  });
}

class HistogramEmitter : public Emitter {
public:
  HistogramEmitter(const KernelJob &job, ArrayRef<Histogram> histograms)
      : Emitter(job), histograms(histograms) {}

protected:
  Values emitShare(const CountedLoop &loop, Copies copies, Axes group,
                   const Values &carried) override {
    if (&loop != kernel.shared)
      return Emitter::emitShare(loop, copies, group, carried);
    for (const Histogram &histogram : histograms)
      counts.try_emplace(histogram.object, builder, threads, histogram,
                         (*copies.front())[histogram.object->root]);
    Values after = Emitter::emitShare(loop, copies, group, carried);
    for (const Histogram &histogram : histograms)
      counts.find(histogram.object)->second.finish();
    counts.clear();
    return after;
  }

  void emitEffect(Instruction &original, Copy &copy) override {
    auto *update = dyn_cast<AtomicRMWInst>(&original);
    const std::vector<const Access *> accesses = facts.memory.of(update);
    const auto own = counts.find(accesses.empty() ? nullptr : accesses.front()->object);
    if (own == counts.end())
      clone(original, copy);
    else
      own->second.update(copy[update->getPointerOperand()], copy[update->getValOperand()],
                         [&] { clone(original, copy); });
  }

  [[nodiscard]] bool canRunOnce() const override { return false; }

private:
  ArrayRef<Histogram> histograms;
  DenseMap<const Object *, BlockHistogram> counts; ///< While the shared loop is emitted.
};

class HistogramSchedule : public Schedule {
public:
  HistogramSchedule(std::unique_ptr<Schedule> general, std::vector<Histogram> histograms,
                    bool onCpu)
      : Schedule(general->layout), general(std::move(general)), histograms(std::move(histograms)),
        onCpu(onCpu) {}

  [[nodiscard]] std::string name() const override { return general->name() + " with a histogram"; }
  [[nodiscard]] unsigned maxThreads(const Region &region) const override {
    return general->maxThreads(region);
  }
  void emit(const KernelJob &job) const override { HistogramEmitter(job, histograms).run(); }

  [[nodiscard]] std::vector<std::string> describe() const override {
    std::vector<std::string> lines;
    lines.reserve(histograms.size());
    for (const Histogram &histogram : histograms)
      lines.push_back("Atomic updates of " + histogram.object->name +
                      (onCpu ? " are gathered by each thread" : " are gathered in shared memory"));
    return lines;
  }

  /// Each gang clears and adds up all its counts, so there are no more than can run at once.
  LaunchShape shape(ShapeBuilder &host) const override {
    LaunchShape shape = general->shape(host);
    shape.rounds = host.number(onCpu ? 0 : INT32_MAX);
    return shape;
  }

private:
  std::unique_ptr<Schedule> general;
  std::vector<Histogram> histograms;
  bool onCpu;
};

Schedules matchOnSimt(const Variant &variant, const KernelPlan &kernel) {
  std::vector<Histogram> histograms = findHistograms(variant, kernel);
  if (histograms.empty())
    return {};
  Schedules general = schedules::grid.match(variant, kernel);
  if (general.empty())
    general = schedules::gangs.match(variant, kernel);
  Layout &layout = general.front()->layout;
  if (!layout.threadAxes)
    return {};
  if (!layout.inGroups && layout.threadAxes == axisBit(0))
    layout.blockThreads = variant.facts->nest.region.machine.gpu.largestBlock;
  layout.canReverseBlocks = false;
  layout.depthBytes = 0;
  return only(std::make_unique<HistogramSchedule>(std::move(general.front()), std::move(histograms),
                                                  false));
}

Schedules matchOnCpu(const Variant &variant, const KernelPlan &kernel) {
  std::vector<Histogram> histograms = findHistograms(variant, kernel);
  if (histograms.empty())
    return {};
  for (Histogram &histogram : histograms)
    histogram.replicas = 1;
  return only(std::make_unique<HistogramSchedule>(
      std::move(schedules::cpu.match(variant, kernel).front()), std::move(histograms), true));
}

} // namespace

const ScheduleKind schedules::histogram{.match = matchOnSimt};
const ScheduleKind schedules::cpuHistogram{.target = ScheduleKind::Target::Cpu,
                                           .match = matchOnCpu};

} // namespace gangway
