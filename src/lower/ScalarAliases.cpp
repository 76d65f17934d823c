#include "lower/ScalarAliases.h"

#include "abi/gangway_dependence.h"
#include "analysis/Coverage.h"
#include "lower/Spans.h"
#include "nest/Simplify.h"
#include "simt/Control.h"

#include <llvm/ADT/MapVector.h>

using namespace llvm;

namespace gangway {
namespace {

bool isAlone(const Variable &variable) { return variable.noAlias && variable.neverCaptured; }

/// EQUIVALENCE is the one way in which a Fortran variable that is no target has a second name.
bool mayBeEquivalenced(const Variable &variable) {
  return variable.neverCaptured && !variable.noAlias;
}

/// Whether the construct shares the scalar with the host, where it may have a second name.
bool isCandidate(const Region &region, const Capture &capture) {
  const bool isShared =
      capture.sharing == Capture::Sharing::Shared ||
      (capture.sharing == Capture::Sharing::Implicit && !capture.isIndex &&
       region.directive().kind == Directive::Kind::Serial && mayBeEquivalenced(capture.variable)) ||
      (capture.isIndex && capture.sharing == Capture::Sharing::Implicit &&
       region.directive().kind == Directive::Kind::Kernels);
  const auto *global = dyn_cast<GlobalVariable>(objectOf(capture.address));
  return capture.variable.kind == Variable::Kind::Scalar && isShared && !capture.reduction &&
         capture.mayBePointedTo && !isAlone(capture.variable) && (!global || !global->isConstant());
}

/// Whether the construct is one loop, whose threads each have their own copy of the scalar.
bool isPrivateThroughout(const Nest &nest, const Capture &scalar) {
  return nest.region.directive().combined && !nest.loops.empty() &&
         (scalar.isReduced ||
          (scalar.isAssigned && nest.isDeclaredIndependent(nest.loops.front())));
}

Type *numberTypeOf(const Capture &scalar) {
  Type *type = scalarType(scalar.address->getContext(), scalar.variable.element, nullptr);
  return type->isStructTy() ? type->getStructElementType(0) : type;
}

/// Whether a value of `type` may lie in the scalar.
bool mayHold(const Capture &scalar, const Type *type) {
  const Type *own = numberTypeOf(scalar);
  return type == own || type->isIntegerTy(8) || type->isAggregateType() || type->isVectorTy() ||
         (own->isX86_FP80Ty() && type->isFP128Ty()) || mayBeEquivalenced(scalar.variable) ||
         scalar.mayBeOverwritten;
}

bool mayConflict(const Capture &scalar, const Capture &other) {
  return (scalar.isAssigned || other.isAssigned) &&
         (!scalar.variable.noAlias || !other.variable.noAlias) &&
         (mayHold(scalar, numberTypeOf(other)) || mayHold(other, numberTypeOf(scalar)));
}

bool mayConflict(const Capture &scalar, const Access &access) {
  const Variable &variable = scalar.variable;
  // Without type-based alias information, as under -fno-strict-aliasing, any type may reach it.
  const bool hasType = access.bytes && isa<LoadInst, StoreInst>(access.at) &&
                       access.at->hasMetadata(LLVMContext::MD_tbaa);
  if ((!scalar.isAssigned && !access.writes) ||
      (scalar.parent && scalar.parent == access.object->capture) ||
      (hasType && !mayHold(scalar, getLoadStoreType(access.at))))
    return false;
  const Object &object = *access.object;
  switch (object.kind) {
  case Object::Kind::Private: return false;
  case Object::Kind::Global:
    return !variable.noAlias && !cast<GlobalVariable>(object.root)->isConstant();
  case Object::Kind::Indirect:
    return !variable.neverCaptured && (object.root || mayNameGlobals(*access.at));
  case Object::Kind::Captured: break;
  }
  const Capture &other = *object.capture;
  const bool isRestricted = other.variable.kind == Variable::Kind::Pointer;
  return other.sharing == Capture::Sharing::Shared && !isAlone(other.variable) &&
         !other.isConfined && !(other.variable.noAlias && (variable.noAlias || isRestricted));
}

/// Builds the tables of gw_scalars_are_reached, for some of the scalars.
class ReachTable {
public:
  ReachTable(IRBuilderBase &builder, Facts &facts, HostEvaluator &host,
             ArrayRef<const Capture *> scalars)
      : builder(builder), facts(facts), marker(facts.nest.region.marker), host(host),
        scalars(scalars) {}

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
      for (const Clause &clause : marker.directive.clauses)
        addAttached(clause, behindPointers);
  }

  Value *emitCall(Construct &construct) {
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

  Span offsetsOfClause(const Clause &clause) {
    const auto [first, bytes] = spanOf(builder, marker, clause);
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
    if (const Clause *clause = capture.clause;
        !own && clause && clause->kind <= Clause::Kind::Create && !clause->ranges.empty() &&
        none_of(clause->ranges, std::mem_fn(&Range::indirect)))
      own = offsetsOfClause(*clause);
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
  void addAttached(const Clause &clause, std::uint64_t mask) {
    const auto rest = find_if(reverse(clause.ranges), std::mem_fn(&Range::indirect)).base();
    if (!movesData(clause.kind) || (!clause.slot && rest == clause.ranges.begin()))
      return;
    Values tables;
    for (const Range &range : make_range(clause.ranges.begin(), rest))
      tables.append({marker[range.offset], marker[range.count], marker[range.stride],
                     builder.getInt64(range.indirect)});
    Clause row = clause;
    row.ranges.assign(rest, clause.ranges.end());
    add(marker[clause.base], offsetsOfClause(row), GW_REACH_CLAUSE, mask, tables);
  }

  IRBuilderBase &builder;
  Facts &facts;
  const Marker &marker;
  HostEvaluator &host;
  ArrayRef<const Capture *> scalars;
  Values fields; ///< Of each gw_reach.
};

} // namespace

std::unique_ptr<Region> copyForAliases(const Region &region) {
  auto copy = std::make_unique<Region>(region);
  copy->assumesNoAliases = false;
  for (Input &input : copy->inputs)
    for (const auto [original, own] : zip_equal(region.captures, copy->captures))
      if (input.capture == &original)
        input.capture = &own;
  ValueToValueMapTy copies;
  copy->function = copyRegionFunction(*region.function, copies);
  return copy;
}

ScalarAliases::ScalarAliases(Facts &facts) : facts(facts) {
  const Region &region = facts.nest.region;
  std::vector<const Capture *> held;
  for (const Capture &capture : region.captures)
    if (capture.inRegisters && isCandidate(region, capture) &&
        !isPrivateThroughout(facts.nest, capture))
      held.push_back(&capture);
  copy_if(held, std::back_inserter(scalars), [&](const Capture *scalar) {
    return any_of(held,
                  [&](const Capture *other) {
                    return other != scalar && mayConflict(*scalar, *other);
                  }) ||
           any_of(facts.memory.accesses,
                  [&](const Access &access) { return mayConflict(*scalar, access); });
  });
  for (const Capture &bounds : region.captures)
    if (bounds.mayBeOverwritten && any_of(facts.memory.accesses, [&](const Access &access) {
          return mayConflict(bounds, access);
        }))
      scalars.push_back(&bounds);
}

void ScalarAliases::keepInMemory(Region &copy) const {
  for (const auto [original, own] : zip(facts.nest.region.captures, copy.captures))
    if (is_contained(scalars, &original)) {
      own.isAliased = true;
      own.sharing = Capture::Sharing::Shared;
    }
}

Value *ScalarAliases::emitTest(IRBuilderBase &builder, Construct &construct,
                               HostEvaluator &host) const {
  Value *reached = builder.getFalse();
  for (size_t first = 0; first < scalars.size(); first += GW_MOST_SCALARS) {
    ReachTable table(builder, facts, host,
                     ArrayRef(scalars).drop_front(first).take_front(GW_MOST_SCALARS));
    for (const Capture *other : drop_begin(scalars, first + 1))
      table.addScalar(*other);
    table.addAccesses();
    reached = builder.CreateOr(table.emitCall(construct), reached);
  }
  return reached;
}

} // namespace gangway
