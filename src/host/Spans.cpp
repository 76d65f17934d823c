#include "host/Spans.h"

using namespace llvm;

namespace gangway {

Span offsetsOf(IRBuilderBase &builder, Facts &facts, HostEvaluator &host, ArrayRef<Reach> reaches) {
  struct Group {
    const Extents *extents;
    Polynomial offset;
    std::int64_t first, end;
  };
  std::vector<Group> groups;
  for (const Reach &reach : reaches) {
    const std::int64_t first = reach.offset.constantTerm();
    const std::int64_t end = first + static_cast<std::int64_t>(reach.access->bytes);
    const Polynomial offset = reach.offset - Polynomial(first);
    const auto same = find_if(groups, [&](const Group &each) {
      return *each.extents == reach.extents && each.offset == offset;
    });
    Group &group =
        same == groups.end() ? groups.emplace_back(&reach.extents, offset, first, end) : *same;
    group.first = std::min(group.first, first);
    group.end = std::max(group.end, end);
  }
  Span span{builder.getInt64(INT64_MAX), builder.getInt64(INT64_MIN)};
  for (const Group &group : groups) {
    const Extents &extents = *group.extents;
    Value *runs = builder.getTrue();
    for (const auto &[loop, trips] : extents)
      if (facts.host.canBoundTrips(*loop))
        runs = builder.CreateAnd(
            builder.CreateICmpSGT(host.greatest(trips, extents), builder.getInt64(0)), runs);
    Value *begin =
        host.min(span.begin, host.least(group.offset + Polynomial(group.first), extents));
    Value *end = host.max(span.end, host.greatest(group.offset + Polynomial(group.end), extents));
    span = {builder.CreateSelect(runs, begin, span.begin),
            builder.CreateSelect(runs, end, span.end)};
  }
  Value *empty = builder.CreateICmpSGE(span.begin, span.end);
  return {builder.CreateSelect(empty, builder.getInt64(0), span.begin),
          builder.CreateSelect(empty, builder.getInt64(0), span.end)};
}

void addDescriptorRanges(IRBuilderBase &builder, HostEvaluator &host, const Capture &capture,
                         DataRecord &record) {
  const auto field = [&](std::uint64_t offset) {
    return builder.CreateLoad(builder.getInt64Ty(), host.storageOf(capture, offset));
  };
  record.elementBytes = field(descriptor::elementBytes);
  for (unsigned dimension = capture.variable.rank; dimension-- > 0;) {
    Value *extent = field(descriptor::offsetOf(descriptor::extent, dimension));
    record.ranges.push_back(
        {builder.getInt64(0), extent, field(descriptor::offsetOf(descriptor::stride, dimension))});
  }
}

std::optional<Span> declaredOffsetsOf(IRBuilderBase &builder, HostEvaluator &host,
                                      const Capture &capture) {
  Value *zero = builder.getInt64(0);
  if (!capture.isHandle() && capture.bytes && !capture.mayBeLonger())
    return Span{zero, capture.bytes};
  if (capture.variable.kind != Variable::Kind::Descriptor)
    return std::nullopt;
  DataRecord whole;
  addDescriptorRanges(builder, host, capture, whole);
  Span span{zero, whole.elementBytes};
  for (const DataRecord::Range &range : whole.ranges) {
    Value *reach =
        builder.CreateMul(builder.CreateSub(range.count, builder.getInt64(1)), range.stride);
    span = {builder.CreateAdd(span.begin, host.min(reach, zero)),
            builder.CreateAdd(span.end, host.max(reach, zero))};
  }
  return span;
}

} // namespace gangway
