#include "host/Mappings.h"

#include "abi/gangway_dependence.h"
#include "analysis/UsedMembers.h"
#include "host/ImplicitRows.h"
#include "nest/Operations.h"
#include "region/Layouts.h"
#include "region/PrivateObjects.h"
#include "support/ControlFlow.h"
#include "target/LayoutTables.h"
#include "target/Records.h"

using namespace llvm;

namespace gangway {
namespace {

/// Pairs are compared in line only while that code stays in proportion to the number of arrays.
constexpr size_t mostPairsForEachArray = 4;

/// Makes the record of a whole array stand for its section in an enclosing construct.
void narrowToSection(IRBuilderBase &builder, const Capture &capture, DataRecord &record) {
  Value *holds = builder.CreateIsNotNull(capture.sectionBytes);
  Value *one = builder.getInt64(1);
  record.elementBytes = builder.CreateSelect(holds, capture.sectionBytes, record.elementBytes);
  if (record.ranges.empty())
    record.ranges.push_back({nullptr, one, record.elementBytes});
  for (DataRecord::Range &range : record.ranges)
    range.count = builder.CreateSelect(holds, one, range.count);
  record.ranges.back().offset = capture.sectionOffset;
}

/// Makes the record for a base class stand for the object that it is a part of.
void coverWholeObject(IRBuilderBase &builder, const TypeLayout::Member &member,
                      DataRecord &record) {
  Value *one = builder.getInt64(1);
  record.polymorphic = record.base;
  Value *own = member.isDynamic() ? builder.getInt64(member.elementBytes) : record.elementBytes;
  Type *number = builder.getInt64Ty();
  record.elementBytes =
      callExternal(builder, "gw_object_bytes", number, {record.base, one, own, own});
  record.ranges = {{callExternal(builder, "gw_object_offset", number, {record.base, one, own}), one,
                    record.elementBytes}};
}

} // namespace

Mappings::Mappings(IRBuilderBase &builder, Facts &facts, ConstructCalls &construct,
                   HostEvaluator &host, ArrayRef<DataDecision> decisions)
    : builder(builder), facts(facts), construct(construct), host(host) {
  const Region &region = facts.nest.region;
  std::vector<DataRecord> all;
  for (const DataDecision &data : decisions) {
    if (data.capture)
      records[data.capture] = all.size();
    all.push_back(data.extent == DataDecision::Extent::Named ? construct.followPointer(data.record)
                                                             : recordOf(data));
    if (data.mayHaveRows)
      append_range(all, recordsOfRows(builder, facts, host, *data.capture));
  }
  // A member reads as the host's pointer until it is attached, and then as the device's.
  for (CallInst *call : operationsIn(*region.function, Operation::Input))
    if (region.inputOf(call)->kind == Input::Kind::Distance)
      host.of(call);
  const std::vector<size_t> parts = partsOfGlobals(all);
  all.resize(all.size() + parts.size(),
             {.name = "", .base = Constant::getNullValue(builder.getPtrTy())});
  construct.setData(all);
  for (const DataDecision &data : decisions)
    if (data.capture && data.capture->isDescriptorMember())
      storeField(builder, construct.dataRecord(records.at(data.capture)), offsetof(gw_data, action),
                 builder.CreateSelect(host.descriptorOf(*data.capture).leadsToDevice,
                                      builder.getInt32(GW_DEVICEPTR),
                                      builder.getInt32(data.record.action)));
  for (const auto [index, part] : enumerate(parts))
    construct.call(
        "gw_find_whole_global", nullptr,
        {construct.dataRecord(part), construct.dataRecord(all.size() - parts.size() + index)});
  construct.callWithData("gw_map");

  for (const CallInst *call : operationsIn(*region.function, Operation::Input)) {
    const Input &input = *region.inputOf(call);
    if (input.kind != Input::Kind::Data)
      continue;
    const Capture &capture = *input.capture;
    Value *base = host.baseOf(capture);
    if (capture.sharing == Capture::Sharing::FirstPrivate) {
      Values arguments{builder.CreatePtrAdd(base, capture.sectionOffset), capture.sectionBytes};
      const bool isPacked = isPackedCopy(region, capture);
      if (isPacked)
        arguments.push_back(emitLayout(builder, capture.variable.layout, polymorphicOf(capture)));
      Value *copy = construct.call(isPacked ? "gw_scratch_objects" : "gw_scratch",
                                   builder.getPtrTy(), arguments);
      devices[&capture] = builder.CreateSelect(
          builder.CreateIsNull(base), base,
          builder.CreatePtrAdd(copy, builder.CreateNeg(capture.sectionOffset)));
    } else {
      const size_t index = records.at(&capture);
      devices[&capture] =
          builder.CreatePtrAdd(construct.deviceAddress(index),
                               builder.CreatePtrDiff(builder.getInt8Ty(), base, all[index].base));
    }
  }
  for (const DataDecision &data : decisions)
    if (data.mayLackMembers)
      refuseAbsentMembers(data);
}

std::vector<size_t> Mappings::partsOfGlobals(ArrayRef<DataRecord> all) const {
  std::vector<size_t> parts;
  if (none_of(facts.memory.accesses, [](const Access &access) {
        const auto *global = dyn_cast_or_null<GlobalVariable>(access.object->root);
        return global ? !global->isConstant() : mayNameGlobals(*access.at);
      }))
    return parts;
  for (const Capture &capture : facts.nest.region.captures) {
    const auto record = records.find(&capture);
    // The user has chosen the section of a global that the construct names itself.
    const bool isNamed =
        !capture.isHandle() && isa<AllocaInst, GlobalVariable>(objectOf(capture.address));
    if (record != records.end() && !isNamed && all[record->second].allocates())
      parts.push_back(record->second);
  }
  return parts;
}

void Mappings::addFootprintRanges(const DataDecision &data, DataRecord &record) {
  const Footprint &footprint = data.footprint;
  if (footprint.overwritten) {
    const Reach &store = footprint.reaches.front();
    record.elementBytes = builder.getInt64(store.access->bytes);
    Polynomial first = store.offset;
    for (const auto &[loop, trips] : reverse(store.extents)) {
      record.ranges.push_back(
          {builder.getInt64(0), host.of(trips), host.of(first.coefficient(loop->counter))});
      first = first.without(loop->counter);
    }
    if (record.ranges.empty())
      record.ranges.push_back({nullptr, builder.getInt64(1), record.elementBytes});
    record.ranges.back().offset = host.of(first);
    return;
  }
  const Span span = offsetsOf(builder, facts, host, footprint.reaches);
  // Messages then count in elements, where that is how the region does.
  const auto element = static_cast<std::int64_t>(data.capture->variable.element.bytes);
  const bool whole = element && all_of(footprint.reaches, [&](const Reach &reach) {
                       return reach.access->bytes % element == 0 &&
                              all_of(reach.offset.terms(),
                                     [&](const auto &term) { return term.second % element == 0; });
                     });
  record.elementBytes = builder.getInt64(whole ? element : 1);
  record.ranges.push_back(
      {span.begin, builder.CreateSDiv(builder.CreateSub(span.end, span.begin), record.elementBytes),
       record.elementBytes});
  // The array may be a strided section, whose gaps are other data.
  if (const Variable &variable = data.capture->variable;
      variable.kind == Variable::Kind::Descriptor && variable.rank > 0 && footprint.exact) {
    record.flags |= GW_WINDOW;
    addDescriptorRanges(builder, host, *data.capture, record);
  }
}

DataRecord Mappings::recordOf(const DataDecision &data) {
  const Capture &capture = *data.capture;
  DataRecord record = data.record;
  record.base = host.baseOf(capture);
  if (data.extent == DataDecision::Extent::Footprint) {
    addFootprintRanges(data, record);
    record.flags |= data.footprint.exact ? GW_TOUCHED : GW_UPPER_BOUND;
    record.flags |=
        (record.layout || record.polymorphic) && !(record.flags & GW_WINDOW) ? GW_CUTS_ELEMENTS : 0;
  } else if (data.extent == DataDecision::Extent::Whole) {
    const bool isDescriptor = capture.variable.kind == Variable::Kind::Descriptor;
    record.elementBytes = capture.bytes;
    if (capture.member && capture.member->hasExtent() && !isDescriptor)
      record.elementBytes = host.bytesOfContainer(capture);
    else if (capture.variable.kind == Variable::Kind::Pointer && !capture.isEmbedded)
      record.elementBytes = builder.getInt64(capture.variable.layout->bytes);
    if (capture.member && (capture.member->isDynamic() || capture.member->leadsToBase))
      coverWholeObject(builder, *capture.member, record);
    else if (record.layout && !isDescriptor)
      record.flags |= GW_CUTS_ELEMENTS;
    // Its size runs to the end of the common block, whose other members may be present apart.
    if (Value *one = builder.getInt64(1); capture.isNamedByRoutine && capture.isEmbedded) {
      if (cast<GlobalVariable>(capture.address)->getValueType()->isArrayTy())
        record.flags |= GW_UPPER_BOUND;
      record.elementBytes =
          builder.CreateSelect(builder.CreateIsNull(construct.call(
                                   "gw_scalar_address", builder.getPtrTy(), {record.base, one})),
                               capture.bytes, one);
    }
    if (isDescriptor)
      addDescriptorRanges(builder, host, capture, record);
    if (capture.sectionBytes && (!isDescriptor || !(record.flags & GW_FOLLOWS))) {
      narrowToSection(builder, capture, record);
      // The enclosing construct has told the runtime where the elements are.
      if (isDescriptor) {
        record.layout = {};
        record.polymorphic = nullptr;
      }
    }
  } else if (capture.sectionOffset && !record.slot) {
    record.elementBytes = builder.getInt64(1);
    record.ranges = {{capture.sectionOffset, record.elementBytes, record.elementBytes}};
  }
  return record;
}

Span Mappings::addressesOf(const Object &object) {
  const Capture &capture = *object.capture;
  Type *number = builder.getInt64Ty();
  Value *device = builder.CreatePtrToInt(deviceAddress(capture), number);
  const auto from = [&](Span offsets) {
    return Span{builder.CreateAdd(device, offsets.begin), builder.CreateAdd(device, offsets.end)};
  };
  const Footprint footprint = footprintOf(facts, object);
  if (capture.sharing == Capture::Sharing::FirstPrivate)
    return {device, device};
  if (footprint.exact)
    return from(offsetsOf(builder, facts, host, footprint.reaches));
  if (const std::optional<Span> declared = declaredOffsetsOf(builder, host, capture))
    return from(*declared);

  Value *bounds = allocateBytes(builder, 2 * sizeof(std::uint64_t));
  Value *end = offsetBy(builder, bounds, sizeof(std::uint64_t));
  construct.call("gw_extent", nullptr, {construct.dataRecord(records.at(&capture)), bounds, end});
  Span span{builder.CreateLoad(number, bounds), builder.CreateLoad(number, end)};
  if (!footprint.reaches.empty()) {
    const Span touched = from(offsetsOf(builder, facts, host, footprint.reaches));
    span = {builder.CreateBinaryIntrinsic(Intrinsic::umax, span.begin, touched.begin),
            builder.CreateBinaryIntrinsic(Intrinsic::umin, span.end, touched.end)};
  }
  return span;
}

Span Mappings::presentPartOf(const Capture &capture) const {
  Type *number = builder.getInt64Ty();
  Value *begin = allocateOnEntry(builder, number);
  Value *end = allocateOnEntry(builder, number);
  construct.call("gw_extent", nullptr, {construct.dataRecord(records.at(&capture)), begin, end});
  Value *isUnknown = builder.CreateIsNull(builder.CreateLoad(number, begin));
  Value *device = builder.CreatePtrToInt(deviceAddress(capture), number);
  const auto offsetOf = [&](Value *edge, std::int64_t furthest) {
    return builder.CreateSelect(isUnknown, builder.getInt64(furthest),
                                builder.CreateSub(builder.CreateLoad(number, edge), device));
  };
  return {offsetOf(begin, INT64_MIN), offsetOf(end, INT64_MAX)};
}

Value *Mappings::presentBytes(const Capture &capture) const {
  if (!records.contains(&capture))
    return builder.getInt64(-1);
  const Span present = presentPartOf(capture);
  return builder.CreateSub(present.end, present.begin);
}

Value *Mappings::edgeOf(const Input &input) const {
  const Span present = presentPartOf(*input.capture);
  return input.kind == Input::Kind::Lowest ? present.begin : present.end;
}

Value *Mappings::holdsFootprint(const Capture &capture) {
  const Object *object = facts.memory.objectOf(capture);
  if (!object)
    return builder.getTrue();
  const Span present = presentPartOf(capture);
  const Span reached = offsetsOf(builder, facts, host, footprintOf(facts, *object).reaches);
  return builder.CreateAnd({builder.CreateICmpNE(present.begin, builder.getInt64(INT64_MIN)),
                            builder.CreateICmpSLE(present.begin, reached.begin),
                            builder.CreateICmpSLE(reached.end, present.end)});
}

void Mappings::refuseAbsentMembers(const DataDecision &data) {
  const Capture &capture = *data.capture;
  const Variable &variable = capture.variable;
  const Object *object = facts.memory.objectOf(capture);
  const bool hasFootprint = data.extent == DataDecision::Extent::Footprint;
  const std::uint64_t bytes = capture.parent ? structureBytesOf(*object) : variable.element.bytes;
  const UsedMembers used = bytes ? usedMembersOf(facts.memory, *object, bytes) : UsedMembers();
  if (used.firstEnd >= bytes && used.lastStart == 0)
    return;
  Value *each = builder.getInt64(bytes);
  if (variable.kind == Variable::Kind::Descriptor) // Its type may be an extension.
    each = host.max(each, builder.CreateLoad(builder.getInt64Ty(),
                                             host.storageOf(capture, descriptor::elementBytes)));
  const Span present = presentPartOf(capture);
  Value *length = builder.CreateSub(present.end, present.begin);
  Value *begin =
      builder.CreateURem(builder.CreateAdd(builder.CreateSRem(present.begin, each), each), each);
  Value *isPart = builder.CreateAnd(builder.CreateICmpULT(length, each),
                                    builder.CreateICmpULE(length, builder.CreateSub(each, begin)));
  if (hasFootprint) {
    const Span reached = offsetsOf(builder, facts, host, data.footprint.reaches);
    isPart = builder.CreateAnd(isPart,
                               builder.CreateOr(builder.CreateICmpSLT(reached.begin, present.begin),
                                                builder.CreateICmpSGT(reached.end, present.end)));
  }
  Value *misses = builder.CreateOr(
      builder.CreateICmpUGE(begin, builder.getInt64(used.firstEnd)),
      builder.CreateICmpULE(builder.CreateAdd(begin, length), builder.getInt64(used.lastStart)));
  refuseIf(builder.CreateAnd(isPart, misses),
           "only a part of '" + variable.name +
               "' is on the device, and this construct uses a member that is not; " +
               (data.canNameMembers ? "name the members that are there in a 'present' clause, or "
                                    : "") +
               "put all of it there");
}

void Mappings::refuseIf(Value *condition, const std::string &text) {
  emitWhen(builder, condition, [&] {
    construct.call("gw_refuse", nullptr,
                   textConstant(*builder.GetInsertBlock()->getModule(), text));
  });
}

Value *Mappings::mayBeSolved(const System &system) {
  const size_t count = system.entries.size();
  Value *entries = allocateBytes(builder, count * sizeof(std::int64_t), "gw.system");
  storeFields(builder, entries,
              Values(map_range(system.entries, [&](const auto &entry) { return host.of(entry); })));
  return builder.CreateIsNotNull(
      callExternal(builder, "gw_may_be_solved", builder.getInt32Ty(),
                   {entries, builder.getInt64(count / (system.unknowns + 1)),
                    builder.getInt64(system.unknowns), builder.getInt64(system.nonzero)}));
}

Value *Mappings::areApart(ArrayRef<std::pair<const Object *, const Object *>> pairs) {
  MapVector<const Object *, Span> spans;
  for (const auto &[first, second] : pairs)
    for (const Object *object : {first, second})
      if (!spans.contains(object))
        spans.insert({object, addressesOf(*object)});
  if (pairs.size() > mostPairsForEachArray * spans.size()) {
    Values fields;
    for (const auto &[object, span] : spans)
      fields.append({span.begin, span.end,
                     builder.getInt64((object->written ? GW_SPAN_WRITTEN : 0) |
                                      (object->capture->variable.noAlias ? GW_SPAN_DISTINCT : 0))});
    Value *table = allocateBytes(builder, spans.size() * sizeof(gw_span), "gw.spans");
    storeFields(builder, table, fields);
    return builder.CreateIsNull(callExternal(builder, "gw_spans_overlap", builder.getInt32Ty(),
                                             {table, builder.getInt64(spans.size())}));
  }
  Value *apart = builder.getTrue();
  for (const auto &[first, second] : pairs) {
    const Span one = spans[first];
    const Span other = spans[second];
    Value *lastBegin = builder.CreateBinaryIntrinsic(Intrinsic::umax, one.begin, other.begin);
    Value *firstEnd = builder.CreateBinaryIntrinsic(Intrinsic::umin, one.end, other.end);
    apart = builder.CreateAnd(builder.CreateICmpUGE(lastBegin, firstEnd), apart);
  }
  return apart;
}

Value *Mappings::assumptionsHold(const Plan &plan) {
  Value *hold = areApart(plan.apart);
  for (const System &test : plan.tests)
    hold = builder.CreateAnd(builder.CreateNot(mayBeSolved(test)), hold);
  return hold;
}

Value *Mappings::assumptionsHold(const Plan::Fused &fused) {
  Value *hold = builder.getTrue();
  for (const Capture *scratch : fused.absent)
    hold = builder.CreateAnd(
        builder.CreateIsNotNull(construct.call("gw_ends_with_construct", builder.getInt32Ty(),
                                               construct.dataRecord(records.at(scratch)))),
        hold);
  for (const System &test : fused.tests)
    hold = builder.CreateAnd(builder.CreateNot(mayBeSolved(test)), hold);
  return hold;
}

} // namespace gangway
