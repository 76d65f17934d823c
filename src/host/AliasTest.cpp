#include "host/AliasTest.h"

#include "abi/gangway_dependence.h"
#include "analysis/Coverage.h"
#include "host/Spans.h"
#include "region/ScalarAliases.h"
#include "support/ControlFlow.h"

#include <llvm/ADT/MapVector.h>

using namespace llvm;

namespace gangway {
namespace {

/// Builds the tables of gw_scalars_are_reached, for some of the scalars.
class ReachTable {
public:
  ReachTable(IRBuilderBase &builder, const RegionPlan &plan, HostEvaluator &host,
             ArrayRef<const Capture *> scalars)
      : builder(builder), facts(plan.facts()), decisions(plan.data), host(host), scalars(scalars) {}

  /// The scalars of this table must not be `other`.
  void addScalar(const Capture &other) {
    const std::uint64_t mask = maskWhere(
        [&](const Capture &scalar) { return &scalar != &other && mayConflict(scalar, other); });
    if (mask)
      add(host.baseOf(other), {builder.getInt64(0), other.bytes}, GW_REACH_OWN, mask);
  }

  void addAccesses() {
    MapVector<std::pair<const Object *, std::uint64_t>, std::vector<const Access *>> groups;
    for (const Access &access : facts.memory.accesses)
      if (const std::uint64_t mask =
              maskWhere([&](const Capture &scalar) { return mayConflict(scalar, access); }))
        groups[{access.object, mask}].push_back(&access);
    std::uint64_t behindPointers = 0;
    for (const auto &[key, accesses] : groups) {
      const auto [object, mask] = key;
      if (object->capture) {
        addCaptured(*object, accesses, mask);
        continue;
      }
      addUncaptured(*object, accesses, mask);
      behindPointers |= object->kind == Object::Kind::Indirect ? mask : 0;
    }
    if (behindPointers)
      for (const DataDecision &data : decisions)
        if (data.extent == DataDecision::Extent::Named)
          addAttached(data.record, behindPointers);
  }

  Value *emitCall(ConstructCalls &construct) {
    Values places;
    for (const Capture *scalar : scalars)
      places.append(
          {host.baseOf(*scalar), scalar->bytes, builder.getInt64(scalar->variable.noAlias)});
    return builder.CreateIsNotNull(construct.call(
        "gw_scalars_are_reached", builder.getInt32Ty(),
        {tableOf(places), builder.getInt64(scalars.size()), tableOf(fields),
         builder.getInt64(fields.size() * sizeof(std::int64_t) / sizeof(gw_reach))}));
  }

private:
  /// The host's way to a pointer that the region loads: from a capture, through tables of pointers.
  struct Path {
    const Capture *start = nullptr;
    Values tables; ///< The fields of each gw_range.
  };

  std::uint64_t maskWhere(function_ref<bool(const Capture &)> holds) const {
    std::uint64_t mask = 0;
    for (const auto [index, scalar] : enumerate(scalars))
      mask |= static_cast<std::uint64_t>(holds(*scalar)) << index;
    return mask;
  }

  /// Each field of these tables has eight bytes.
  Value *tableOf(ArrayRef<Value *> words) {
    if (words.empty())
      return Constant::getNullValue(builder.getPtrTy());
    Value *table = allocateBytes(builder, words.size() * sizeof(std::int64_t), "gw.reaches");
    storeFields(builder, table, words);
    return table;
  }

  void add(Value *base, Span span, gw_reach_kind kind, std::uint64_t mask,
           ArrayRef<Value *> tables = {}) {
    fields.append({base, span.begin, span.end, builder.getInt64(kind), builder.getInt64(mask),
                   builder.getInt64(tables.size() * sizeof(std::int64_t) / sizeof(gw_range)),
                   tableOf(tables)});
  }

  [[nodiscard]] Span unbounded() const {
    return {builder.getInt64(INT64_MIN), builder.getInt64(INT64_MAX)};
  }

  Span offsetsOfSection(const DataRecord &named) {
    const auto [first, bytes] = named.span(builder);
    return {first, builder.CreateAdd(first, bytes)};
  }

  void addCaptured(const Object &object, ArrayRef<const Access *> accesses, std::uint64_t mask) {
    const Capture &capture = *object.capture;
    Footprint footprint = footprintOf(facts, object);
    erase_if(footprint.reaches,
             [&](const Reach &reach) { return !is_contained(accesses, reach.access); });
    Span span = footprint.reaches.empty() ? unbounded()
                                          : offsetsOf(builder, facts, host, footprint.reaches);
    std::optional<Span> own = footprint.exact ? span : declaredOffsetsOf(builder, host, capture);
    // A section in `present` need not be all that the construct uses.
    for (const DataDecision &data : decisions)
      if (const DataRecord &named = data.record;
          !own && data.capture == &capture && data.extent == DataDecision::Extent::Named &&
          named.allocates() && !named.ranges.empty() &&
          none_of(named.ranges, std::mem_fn(&DataRecord::Range::indirect)))
        own = offsetsOfSection(named);
    if (own)
      span = {host.max(span.begin, own->begin), host.min(span.end, own->end)};
    add(host.baseOf(capture), span, own ? GW_REACH_OWN : GW_REACH_AT_MOST, mask);
  }

  void addUncaptured(const Object &object, ArrayRef<const Access *> accesses, std::uint64_t mask) {
    if (auto *global = dyn_cast_or_null<GlobalVariable>(object.root)) {
      const std::uint64_t bytes = global->getDataLayout().getTypeAllocSize(global->getValueType());
      add(global, bytes ? Span{builder.getInt64(0), builder.getInt64(bytes)} : unbounded(),
          bytes ? GW_REACH_OWN : GW_REACH_AT_MOST, mask);
      return;
    }
    const std::optional<Path> path = pathTo(object);
    if (!path) {
      add(Constant::getNullValue(builder.getPtrTy()), unbounded(),
          object.root ? GW_REACH_ANY_POINTER : GW_REACH_CALL, mask);
      return;
    }
    std::vector<Reach> reaches;
    for (const Access *access : accesses)
      if (access->offset && facts.host.canBound(*access->offset, access->loop))
        reaches.push_back({access, *access->offset, facts.host.extentsOf(access->loop)});
    add(host.baseOf(*path->start),
        reaches.size() == accesses.size() ? offsetsOf(builder, facts, host, reaches) : unbounded(),
        GW_REACH_AT_MOST, mask, path->tables);
  }

  std::optional<Path> pathTo(const Object &object) {
    if (object.capture)
      return Path{object.capture, {}};
    const auto *load = dyn_cast_or_null<LoadInst>(object.root);
    const std::vector<const Access *> reads =
        load ? facts.memory.of(load) : std::vector<const Access *>();
    if (reads.size() != 1 || !facts.memory.isUnchanged(*load, nullptr, Assume::Nothing))
      return std::nullopt;
    const Access &read = *reads.front();
    // The host may read only what the region would, or a member of a structure that it names.
    if (!read.offset || (!alwaysHappens(facts.nest, read, nullptr) &&
                         !(read.object->capture && read.offset->asConstant())))
      return std::nullopt;
    std::optional<Path> path = pathTo(*read.object);
    if (!path)
      return std::nullopt;
    Polynomial first = *read.offset;
    Value *zero = builder.getInt64(0);
    Value *runs = builder.getTrue();
    Values steps;
    for (const auto &[loop, trips] : facts.host.extentsOf(read.loop)) {
      const Polynomial stride = first.coefficient(loop->counter);
      first = first.without(loop->counter);
      if (!stride.isZero() && (!facts.host.has(trips) || !facts.host.has(stride)))
        return std::nullopt;
      if (!stride.isZero())
        steps.append({zero, host.of(trips), host.of(stride), zero});
      else if (facts.host.has(trips))
        runs = builder.CreateAnd(builder.CreateICmpSGT(host.of(trips), zero), runs);
      else if (!read.object->capture)
        return std::nullopt;
    }
    if (!facts.host.has(first))
      return std::nullopt;
    if (steps.empty())
      steps = {zero, builder.getInt64(1), zero, zero};
    // The last range is the one that selects the pointers.
    const MutableArrayRef<Value *> last = MutableArrayRef(steps).take_back(4);
    last[0] = host.of(first);
    last[1] = builder.CreateSelect(runs, last[1], zero);
    last[3] = builder.getInt64(1);
    path->tables.append(steps);
    return path;
  }

  /// The device's tables do not yet hold the pointers that the construct's own clauses attach.
  void addAttached(const DataRecord &named, std::uint64_t mask) {
    const auto rest =
        find_if(reverse(named.ranges), std::mem_fn(&DataRecord::Range::indirect)).base();
    if (!named.slot && rest == named.ranges.begin())
      return;
    Values tables;
    for (const DataRecord::Range &range : make_range(named.ranges.begin(), rest))
      tables.append({range.offset, range.count, range.stride, builder.getInt64(range.indirect)});
    DataRecord row = named;
    row.ranges.assign(rest, named.ranges.end());
    add(named.base, offsetsOfSection(row), GW_REACH_CLAUSE, mask, tables);
  }

  IRBuilderBase &builder;
  Facts &facts;
  ArrayRef<DataDecision> decisions;
  HostEvaluator &host;
  ArrayRef<const Capture *> scalars;
  Values fields; ///< Of each gw_reach.
};

} // namespace

Value *emitAliasTest(IRBuilderBase &builder, const RegionPlan &plan, ConstructCalls &construct,
                     HostEvaluator &host) {
  const std::vector<const Capture *> &scalars = plan.aliasedScalars;
  Value *reached = builder.getFalse();
  for (size_t first = 0; first < scalars.size(); first += GW_MOST_SCALARS) {
    ReachTable table(builder, plan, host,
                     ArrayRef(scalars).drop_front(first).take_front(GW_MOST_SCALARS));
    for (const Capture *other : drop_begin(scalars, first + 1))
      table.addScalar(*other);
    table.addAccesses();
    reached = builder.CreateOr(table.emitCall(construct), reached);
  }
  return reached;
}

} // namespace gangway
