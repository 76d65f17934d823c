// The schedule for a stencil of narrow elements that reaches far along its rows. The grid's own
// spends its time on loads that straddle cache lines. Here a thread takes as many neighbours in a
// row as one wide load holds, which needs every row to start on such a boundary.
#include "host/Shape.h"
#include "kernel/Emitter.h"
#include "schedules/Bands.h"
#include "schedules/Table.h"

using namespace llvm;

namespace gangway {
namespace {

/// With fewer loads than this beside the thread's own column, memory is the limit.
constexpr std::int64_t fewestNeighbours = 6;
/// A thread has at least so many elements in each wide access.
constexpr std::int64_t fewestElements = 4;
/// Threads have so many registers that larger blocks leave a multiprocessor partly empty.
constexpr std::int64_t smallBlock = usualBlock / 2;

class WideStencilSchedule : public Schedule {
public:
  WideStencilSchedule(Layout layout, Band band)
      : Schedule(std::move(layout)), band(std::move(band)) {}

  [[nodiscard]] std::string name() const override { return "wide"; }
  void emit(const KernelJob &job) const override { Emitter(job).run(); }

  [[nodiscard]] std::vector<std::string> describe() const override {
    return {"If large, and its rows are aligned, the stencil runs with wide loads"};
  }

  Value *suits(ShapeBuilder &host) const override {
    std::vector<Polynomial> steps;
    for (const Access *access : layout.wide) {
      Polynomial start = access->offset.value_or(Polynomial()).without(band.back()->counter);
      for (const CountedLoop *loop = band.back()->parent; loop; loop = loop->parent) {
        steps.push_back(start.coefficient(loop->counter));
        start = start.without(loop->counter);
      }
      steps.push_back(start - Polynomial(start.constantTerm()));
    }
    IRBuilderBase &builder = host.builder;
    Value *bits = host.number(0);
    for (const auto [index, step] : enumerate(steps))
      if (!is_contained(ArrayRef(steps).take_front(index), step))
        bits = builder.CreateOr(host.valueOf(step), bits);
    return builder.CreateAnd(builder.CreateIsNull(builder.CreateAnd(bits, host.gpu.wideBytes - 1)),
                             host.fillsCardInterleaved());
  }

  LaunchShape shape(ShapeBuilder &host) const override {
    host.threads[0] = host.number(layout.mostLanes);
    LaunchShape shape = host.finish();
    shape.blockThreads = host.number(smallBlock);
    return shape;
  }

private:
  Band band;
};

/// Whether `access` goes along the row of `lanes`, from a place that the host can compute.
bool walksRow(Facts &facts, const Access &access, const CountedLoop &lanes) {
  if (!access.isPlain() || !access.offset || !access.object->capture ||
      !facts.nest.alwaysRuns(access.at->getParent()) ||
      access.offset->coefficient(lanes.counter).asConstant() != access.bytes)
    return false;
  Polynomial start = *access.offset;
  for (const CountedLoop *loop = &lanes; loop; loop = loop->parent) {
    if (!facts.host.has(start.coefficient(loop->counter)))
      return false;
    start = start.without(loop->counter);
  }
  return facts.host.has(start);
}

Schedules match(const Variant &variant, const KernelPlan &kernel) {
  if (!kernel.shared)
    return {};
  Facts &facts = *variant.facts;
  const GpuModel &gpu = facts.nest.region.machine.gpu;
  Band band = bandFrom(facts, variant, *kernel.shared);
  const CountedLoop &lanes = *band.back();
  if (band.size() != 3 || !lanes.cycle->isInnermost() || !isPlainBand(facts, band))
    return {};
  std::vector<const Access *> wide = facts.memory.in(lanes);
  erase_if(wide, [&](const Access *access) {
    return !access->writes && access->offset && access->offset->coefficient(lanes.counter).isZero();
  });
  const auto isBeside = [&](const Access *access) {
    return access->offset && access->offset->constantTerm() % gpu.wideBytes != 0;
  };
  const auto isNarrow = [&](const Access *access) {
    return std::cmp_equal(access->bytes * fewestElements, gpu.wideBytes) &&
           walksRow(facts, *access, lanes) && !(access->writes && isBeside(access));
  };
  if (count_if(wide, isBeside) < fewestNeighbours || !all_of(wide, isNarrow))
    return {};
  const Schedules grids = schedules::grid.match(variant, kernel);
  if (grids.empty() || !grids.front()->layout.of(*band.front()).consecutive ||
      grids.front()->layout.of(lanes).threadAxes() != axisBit(0))
    return {};
  Layout layout = grids.front()->layout;
  LoopLayout &placed = layout.loops[&lanes];
  placed.copies = fewestElements;
  placed.consecutive = true;
  placed.alignedTo = nullptr;
  // With nothing to stream but the stencil's input and its result, more threads are worth more than
  // more planes for each: a tenth on an H200.
  if (count_if(facts.memory.objects, [&](const Object &object) {
        return any_of(wide, [&](const Access *each) { return each->object == &object; });
      }) <= 2)
    layout.loops[band.front()].copies = 2;
  layout.depthBytes *= fewestElements;
  layout.mostLanes = gpu.warpSize / 2;
  layout.wide = std::move(wide);
  return only(std::make_unique<WideStencilSchedule>(std::move(layout), std::move(band)));
}

} // namespace

const ScheduleKind schedules::wideStencil{.isSpecial = true, .match = match};

} // namespace gangway
