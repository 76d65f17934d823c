// The schedule for a loop over narrow elements whose subscripts start from a lambda's member, as
// they do under a counting iterator. The grid gives a thread neighbours in wide accesses only if
// each array is walked from a known boundary. Such a start is nearly always 0, so here the host
// tests it, and the grid's own kernel is kept for the other runs.
#include "host/Shape.h"
#include "schedules/Bands.h"
#include "schedules/Interleave.h"
#include "schedules/Table.h"

using namespace llvm;

namespace gangway {
namespace {

class WideRangeSchedule : public Schedule {
public:
  WideRangeSchedule(std::unique_ptr<Schedule> grid, std::vector<Polynomial> starts)
      : Schedule(grid->layout), grid(std::move(grid)), starts(std::move(starts)) {}

  [[nodiscard]] std::string name() const override { return "wide"; }
  void emit(const KernelJob &job) const override { grid->emit(job); }
  LaunchShape shape(ShapeBuilder &host) const override { return grid->shape(host); }

  [[nodiscard]] std::vector<std::string> describe() const override {
    return {"If it starts on an aligned element, the loop runs with wide loads"};
  }

  Value *suits(ShapeBuilder &host) const override {
    Value *bits = host.number(0);
    for (const Polynomial &start : starts)
      bits = host.builder.CreateOr(host.valueOf(start), bits);
    return host.builder.CreateIsNull(host.builder.CreateAnd(bits, host.gpu.wideBytes - 1));
  }

private:
  std::unique_ptr<Schedule> grid;
  std::vector<Polynomial> starts; ///< In bytes.
};

Schedules match(const Variant &variant, const KernelPlan &kernel) {
  if (!kernel.shared || !kernel.shared->cycle->isInnermost())
    return {};
  Facts &facts = *variant.facts;
  const CountedLoop &loop = *kernel.shared;
  const auto isOfClosure = [&](Value *atom) {
    const Input *input = facts.nest.region.inputOf(atom);
    return input && input->capture && input->capture->variable.closure;
  };
  std::vector<Polynomial> starts;
  for (const Access *access : facts.memory.in(loop)) {
    if (!access->offset || access->offset->coefficient(loop.counter).isZero())
      continue;
    const Polynomial start = access->offset->without(loop.counter);
    if (!start.allAtoms(isOfClosure) || !facts.host.has(start))
      return {};
    if (!start.asConstant() && !is_contained(starts, start))
      starts.push_back(start);
  }
  Schedules grids = starts.empty() ? Schedules() : schedules::grid.match(variant, kernel);
  if (grids.empty() || !packFromAlignedStarts(facts, loop, grids.front()->layout))
    return {};
  return only(std::make_unique<WideRangeSchedule>(std::move(grids.front()), std::move(starts)));
}

} // namespace

const ScheduleKind schedules::wideRange{.isSpecial = true, .match = match};

} // namespace gangway
