#include "lower/ImplicitRows.h"

#include "abi/gangway_abi.h"

using namespace llvm;

namespace gangway {
namespace {

constexpr std::int64_t pointerBytes = 8;

/// Whether it loads each of some neighbouring pointers.
bool walksTable(const Reach &reach) {
  const auto stepOf = [&](const Extent &extent) {
    return reach.offset.coefficient(extent.loop->counter);
  };
  return isa<LoadInst>(reach.access->at) && reach.access->at->getType()->isPointerTy() &&
         all_of(reach.extents, [&](const Extent &extent) {
           return stepOf(extent).isZero() || stepOf(extent) == Polynomial(pointerBytes) ||
                  stepOf(extent) == Polynomial(-pointerBytes);
         });
}

/// The reaches of each level, from the table down to the numbers. Empty unless all are exact.
std::vector<std::vector<Reach>> levelsOf(Facts &facts, const Object &table) {
  std::vector<std::vector<Reach>> levels;
  for (std::vector<const Object *> objects{&table}; !objects.empty();) {
    std::vector<Reach> &reaches = levels.emplace_back();
    for (const Object *object : objects) {
      const Footprint footprint = footprintOf(facts, *object);
      if (!footprint.exact)
        return {};
      append_range(reaches, footprint.reaches);
    }
    objects.clear();
    for (const Object &row : facts.memory.objects)
      if (any_of(reaches, [&](const Reach &each) { return each.access->at == row.root; }))
        objects.push_back(&row);
    if (!objects.empty() && !all_of(reaches, walksTable))
      return {};
  }
  return levels;
}

} // namespace

std::optional<DataRecord> recordOfRows(IRBuilderBase &builder, Facts &facts, Construct &construct,
                                       HostEvaluator &host, const Capture &capture) {
  const Object *table = facts.memory.objectOf(capture);
  if (!table || capture.enclosing || capture.isOnDevice() ||
      facts.nest.region.directive().language != Directive::Language::C ||
      capture.variable.element.bytes != pointerBytes)
    return std::nullopt;
  const std::vector<std::vector<Reach>> levels = levelsOf(facts, *table);
  if (levels.size() < 2)
    return std::nullopt;
  const bool isWritten =
      any_of(levels.back(), [](const Reach &each) { return each.access->writes; });
  DataRecord record{capture.variable.name, isWritten ? GW_COPY : GW_COPYIN, 0, host.baseOf(capture),
                    builder.getInt64(1)};
  for (const std::vector<Reach> &reaches : levels) {
    const bool isTable = &reaches != &levels.back();
    Value *step = builder.getInt64(isTable ? pointerBytes : 1);
    const Span span = offsetsOf(builder, facts, host, reaches);
    record.ranges.push_back({span.begin,
                             builder.CreateSDiv(builder.CreateSub(span.end, span.begin), step),
                             step, isTable});
  }
  Value *onDevice = construct.call(
      "gw_scalar_address", builder.getPtrTy(),
      {builder.CreatePtrAdd(record.base, record.ranges.front().offset), builder.getInt64(1)});
  record.base = builder.CreateSelect(builder.CreateIsNull(onDevice), record.base,
                                     Constant::getNullValue(builder.getPtrTy()));
  return record;
}

} // namespace gangway
