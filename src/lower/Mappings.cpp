#include "lower/Mappings.h"

#include "abi/gangway_abi.h"
#include "analysis/UsedMembers.h"
#include "lower/Bounds.h"
#include "lower/Members.h"
#include "nest/Operations.h"
#include "simt/Control.h"
#include "target/Records.h"

using namespace llvm;

namespace gangway {
namespace {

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

} // namespace

Mappings::Mappings(IRBuilderBase &builder, Facts &facts, Construct &construct, HostEvaluator &host,
                   ArrayRef<ImplicitData> implicit)
    : builder(builder), facts(facts), construct(construct), host(host) {
  const Region &region = facts.nest.region;
  std::vector<DataRecord> all;
  for (const Clause &clause : region.directive().clauses) {
    const auto named =
        find_if(region.captures, [&](const Capture &each) { return each.clause == &clause; });
    const Capture *capture = named == region.captures.end() ? nullptr : &*named;
    // A scalar in registers goes in as a parameter and comes back as a result.
    if (!movesData(clause.kind) || (capture && capture->inRegisters && !clause.alwaysIn &&
                                    !clause.alwaysOut && clause.kind == Clause::Kind::Copy &&
                                    none_of(region.directive().clauses, [&](const Clause &other) {
                                      return &other != &clause && movesData(other.kind) &&
                                             other.variable == clause.variable;
                                    })))
      continue;
    if (capture)
      records[capture] = all.size();
    all.push_back(gangway::recordOf(builder, region.marker, clause));
  }
  for (const ImplicitData &data : implicit) {
    records[data.capture] = all.size();
    all.push_back(recordOf(data));
  }
  // A member reads as the host's pointer until it is attached, and then as the device's.
  for (CallInst *call : operationsIn(*region.function, Operation::Input))
    if (region.inputOf(call)->kind == Input::Kind::Distance)
      host.of(call);
  construct.setData(all);
  construct.callWithData("gw_map");

  for (const CallInst *call : operationsIn(*region.function, Operation::Input)) {
    const Input &input = *region.inputOf(call);
    if (input.kind != Input::Kind::Data)
      continue;
    const Capture &capture = *input.capture;
    Value *base = host.baseOf(capture);
    if (capture.sharing == Capture::Sharing::FirstPrivate) {
      Value *copy =
          construct.call("gw_scratch", builder.getPtrTy(),
                         {builder.CreatePtrAdd(base, capture.sectionOffset), capture.sectionBytes});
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
}

void Mappings::addDescriptorRanges(const Capture &capture, DataRecord &record) {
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

void Mappings::addFootprintRanges(const ImplicitData &data, DataRecord &record) {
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
  const Span span = offsetsOf(footprint.reaches);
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
}

DataRecord Mappings::recordOf(const ImplicitData &data) {
  static constexpr std::array actions{GW_COPY,      GW_COPYIN, GW_COPYOUT, GW_CREATE,   GW_PRESENT,
                                      GW_NO_CREATE, GW_LOOKUP, GW_LOOKUP,  GW_DEVICEPTR};
  const Capture &capture = *data.capture;
  DataRecord record{capture.variable.name, actions.at(static_cast<size_t>(data.action)),
                    GW_IMPLICIT, host.baseOf(capture)};
  if (data.action == ImplicitData::Action::LookUpIfPresent)
    record.flags |= GW_IF_PRESENT;
  if (facts.nest.region.directive().language == Directive::Language::Fortran)
    record.flags |= GW_FORTRAN;
  if (capture.isEmbedded)
    record.flags |= GW_MEMBER;
  // A callee finds the data of a global through the device's copy of its pointer.
  if (capture.isHandle() && !capture.parent && isa<Constant>(objectOf(capture.address)) &&
      !capture.isOnDevice() &&
      any_of(facts.memory.objects, [](const Object &each) { return !each.root; })) {
    record.slot = capture.address;
    record.slotBytes = capture.bytes;
  }

  if (data.extent == ImplicitData::Extent::Footprint) {
    addFootprintRanges(data, record);
    record.flags |= data.footprint.exact ? GW_TOUCHED : GW_UPPER_BOUND;
  } else if (data.extent == ImplicitData::Extent::Whole) {
    record.elementBytes = capture.bytes;
    if (capture.variable.kind == Variable::Kind::Descriptor)
      addDescriptorRanges(capture, record);
    if (capture.sectionBytes)
      narrowToSection(builder, capture, record);
  } else if (capture.sectionOffset && !record.slot) {
    record.elementBytes = builder.getInt64(1);
    record.ranges = {{capture.sectionOffset, record.elementBytes, record.elementBytes}};
  }
  return record;
}

Mappings::Span Mappings::offsetsOf(ArrayRef<Reach> reaches) {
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

Mappings::Span Mappings::addressesOf(const Object &object) {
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
    return from(offsetsOf(footprint.reaches));
  if (!capture.isHandle() && capture.bytes && !mayBeLonger(capture.variable))
    return from({builder.getInt64(0), capture.bytes});
  if (capture.variable.kind == Variable::Kind::Descriptor) {
    DataRecord whole;
    addDescriptorRanges(capture, whole);
    Span span{builder.getInt64(0), whole.elementBytes};
    for (const DataRecord::Range &range : whole.ranges) {
      Value *reach =
          builder.CreateMul(builder.CreateSub(range.count, builder.getInt64(1)), range.stride);
      span = {builder.CreateAdd(span.begin, host.min(reach, builder.getInt64(0))),
              builder.CreateAdd(span.end, host.max(reach, builder.getInt64(0)))};
    }
    return from(span);
  }

  Value *bounds = allocateBytes(builder, 2 * sizeof(std::uint64_t));
  Value *end = offsetBy(builder, bounds, sizeof(std::uint64_t));
  construct.call("gw_extent", nullptr, {construct.dataRecord(records.at(&capture)), bounds, end});
  Span span{builder.CreateLoad(number, bounds), builder.CreateLoad(number, end)};
  if (!footprint.reaches.empty()) {
    const Span touched = from(offsetsOf(footprint.reaches));
    span = {builder.CreateBinaryIntrinsic(Intrinsic::umax, span.begin, touched.begin),
            builder.CreateBinaryIntrinsic(Intrinsic::umin, span.end, touched.end)};
  }
  return span;
}

Mappings::Span Mappings::presentPartOf(const Capture &capture) const {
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

Value *Mappings::edgeOf(const Input &input) const {
  const Span present = presentPartOf(*input.capture);
  return input.kind == Input::Kind::Lowest ? present.begin : present.end;
}

void Mappings::refuseAbsentMembers(const ImplicitData &data) {
  const Capture &capture = *data.capture;
  const Variable &variable = capture.variable;
  const Object *object = facts.memory.objectOf(capture);
  const bool hasFootprint = data.extent == ImplicitData::Extent::Footprint;
  // The runtime itself tests an exact footprint.
  if (!object || capture.enclosing || capture.isOnDevice() ||
      variable.element.category != ElementType::Category::Other ||
      (hasFootprint && data.footprint.exact))
    return;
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
    const Span reached = offsetsOf(data.footprint.reaches);
    isPart = builder.CreateAnd(isPart,
                               builder.CreateOr(builder.CreateICmpSLT(reached.begin, present.begin),
                                                builder.CreateICmpSGT(reached.end, present.end)));
  }
  Value *misses = builder.CreateOr(
      builder.CreateICmpUGE(begin, builder.getInt64(used.firstEnd)),
      builder.CreateICmpULE(builder.CreateAdd(begin, length), builder.getInt64(used.lastStart)));
  const bool canSeparate =
      isImplicitStructure(capture) && !capture.isMappedInParts && !capture.parent;
  refuseIf(builder.CreateAnd(isPart, misses),
           "only a part of '" + variable.name +
               "' is on the device, and this construct uses a member that is not; " +
               (canSeparate ? "name the members that are there in a 'present' clause, or " : "") +
               "put all of it there");
}

void Mappings::refuseIf(Value *condition, const std::string &text) {
  emitWhen(builder, condition, [&] {
    construct.call("gw_refuse", nullptr,
                   textConstant(*builder.GetInsertBlock()->getModule(), text));
  });
}

void Mappings::refuseAliasedScalars() {
  const Region &region = facts.nest.region;
  std::vector<std::pair<const Capture *, Type *>> scalars;
  for (const Capture &capture : region.captures) {
    const Variable &variable = capture.variable;
    const bool isShared = capture.sharing == Capture::Sharing::Shared ||
                          (capture.isIndex && region.directive().kind == Directive::Kind::Kernels);
    if (capture.inRegisters && isShared && capture.mayBePresent && !capture.isOnDevice() &&
        (!variable.neverCaptured || !variable.noAlias)) {
      Type *type = scalarType(builder.getContext(), variable.element, nullptr);
      scalars.emplace_back(&capture, type->isStructTy() ? type->getStructElementType(0) : type);
    }
  }
  const auto refuseAlias = [&](Value *aliased, const Capture &scalar, const Capture &other) {
    refuseIf(builder.CreateAnd(aliased, builder.CreateIsNotNull(scalar.address)),
             "'" + scalar.variable.name + "' is also reached through '" + other.variable.name +
                 "' in this construct, and one would not see what is stored through the other; "
                 "copy '" +
                 scalar.variable.name + "' to a local variable first");
  };
  for (const auto [index, entry] : enumerate(scalars)) {
    const Capture &scalar = *entry.first;
    const Type *type = entry.second;
    const bool changes = scalar.isAssigned;
    for (const auto &[other, otherType] : drop_begin(scalars, index + 1))
      if (otherType == type && (changes || other->isAssigned) &&
          (!scalar.variable.noAlias || !other->variable.noAlias))
        refuseAlias(builder.CreateICmpEQ(scalar.address, other->address), scalar, *other);
    for (const Object &object : facts.memory.objects) {
      const Capture *other = object.capture;
      if (!other || (!changes && !object.written) || other->sharing != Capture::Sharing::Shared ||
          (other->variable.noAlias && (scalar.variable.noAlias || other->isHandle())))
        continue;
      std::vector<const Access *> accesses;
      for (const Access &access : facts.memory.accesses)
        if (access.object == &object && (changes || access.writes) &&
            (!isa<LoadInst, StoreInst>(access.at) || getLoadStoreType(access.at) == type))
          accesses.push_back(&access);
      if (!accesses.empty())
        refuseAlias(mayReach(accesses, scalar), scalar, *other);
    }
  }
}

/// Whether those accesses to one object can touch the scalar.
Value *Mappings::mayReach(ArrayRef<const Access *> accesses, const Capture &scalar) {
  const Object &object = *accesses.front()->object;
  const Capture &capture = *object.capture;
  Value *offset = builder.CreatePtrDiff(builder.getInt8Ty(), scalar.address, host.baseOf(capture));
  const auto liesIn = [&](Span span) {
    Value *notBefore = builder.CreateICmpSGE(offset, span.begin);
    return builder.CreateAnd(notBefore, builder.CreateICmpSLT(offset, span.end));
  };
  Footprint footprint = footprintOf(facts, object);
  erase_if(footprint.reaches,
           [&](const Reach &reach) { return !is_contained(accesses, reach.access); });
  const bool isBounded = !footprint.reaches.empty();
  Value *inBounds = isBounded ? liesIn(offsetsOf(footprint.reaches)) : builder.getTrue();
  if (isBounded && footprint.exact)
    return inBounds;

  // An upper bound could take in a scalar that merely lies beside the array. No subscript leads
  // from one declared object to another.
  Value *inArray = builder.CreateIsNull(offset);
  if (!scalar.variable.noAlias) {
    const Span span = addressesOf(object);
    Value *device = builder.CreatePtrToInt(deviceAddress(capture), offset->getType());
    Value *isKnown = builder.CreateIsNotNull(span.begin);
    // On the CPU only a clause tells how much lies behind a pointer.
    if (capture.clause && !capture.clause->ranges.empty() &&
        none_of(capture.clause->ranges, [](const Range &range) { return range.indirect; })) {
      const auto [first, bytes] = spanOf(builder, facts.nest.region.marker, *capture.clause);
      inArray = liesIn({first, builder.CreateAdd(first, bytes)});
      isKnown = builder.CreateAnd(isKnown, construct.isSimt());
    }
    inArray = builder.CreateSelect(
        isKnown,
        liesIn({builder.CreateSub(span.begin, device), builder.CreateSub(span.end, device)}),
        inArray);
  }
  std::vector<Reach> fixed;
  for (const Access *access : accesses)
    if (access->offset && access->offset->asConstant())
      fixed.push_back({access, *access->offset, facts.host.extentsOf(access->loop)});
  Value *atFixedPlace = liesIn(offsetsOf(fixed));
  return builder.CreateOr(atFixedPlace, builder.CreateAnd(inBounds, inArray));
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

Value *Mappings::assumptionsHold(const Plan &plan) {
  DenseMap<const Object *, Span> spans;
  const auto spanOf = [&](const Object *object) {
    if (!spans.contains(object))
      spans[object] = addressesOf(*object);
    return spans[object];
  };
  Value *hold = builder.getTrue();
  for (const auto &[first, second] : plan.apart) {
    const Span one = spanOf(first);
    const Span other = spanOf(second);
    Value *lastBegin = builder.CreateBinaryIntrinsic(Intrinsic::umax, one.begin, other.begin);
    Value *firstEnd = builder.CreateBinaryIntrinsic(Intrinsic::umin, one.end, other.end);
    hold = builder.CreateAnd(builder.CreateICmpUGE(lastBegin, firstEnd), hold);
  }
  for (const System &test : plan.tests)
    hold = builder.CreateAnd(builder.CreateNot(mayBeSolved(test)), hold);
  return hold;
}

} // namespace gangway
