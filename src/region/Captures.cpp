#include "region/Captures.h"

#include "markers/Annotations.h"
#include "nest/Simplify.h"
#include "region/Privatise.h"
#include "region/Resolve.h"
#include "region/RoutineGlobals.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {
namespace {

using Sharing = Capture::Sharing;

/// Notes the section that the enclosing construct `data` has put on the device, since other parts
/// of the variable, or the address in a pointer, may lie in other mappings. Its offset and size
/// are 0 if the pointer has changed since.
void noteSection(const Marker &marker, Capture &capture, const Marker &data) {
  const Clause &clause = *capture.enclosing;
  const bool hasSize = capture.isHandle() ? capture.variable.kind == Variable::Kind::Descriptor
                                          : capture.bytes != nullptr;
  if (capture.clause || !capture.enclosingIsCertain || !clause.guaranteesPresence() ||
      clause.ranges.empty() || capture.variable.optional || (hasSize && !clause.hasBounds))
    return;
  IRBuilder<> builder(marker.call);
  Clause direct = clause;
  if (auto table = find_if(direct.ranges, [](const Range &range) { return range.indirect; });
      table != direct.ranges.end())
    direct.ranges.erase(table + 1, direct.ranges.end());
  Value *base = capture.address;
  if (capture.isHandle())
    base = builder.CreateLoad(builder.getPtrTy(), base);
  const auto [offset, bytes] = resolveClause(data, direct).span(builder);
  Value *holds = builder.CreateAnd(builder.CreateICmpEQ(base, data[clause.base]),
                                   builder.CreateIsNotNull(bytes));
  capture.sectionOffset = builder.CreateSelect(holds, offset, builder.getInt64(0));
  if (hasSize)
    capture.sectionBytes = builder.CreateSelect(holds, bytes, builder.getInt64(0));
}

/// The clause of `marker` that says where the data of `capture` is, or null.
const Clause *clauseFor(const Marker &marker, const Capture &capture) {
  for (const Clause &clause : marker.directive.clauses) {
    const Variable *variable = marker.variableOf(clause);
    if (!variable || clause.member || !sameAddress(marker[variable->address], capture.address))
      continue;
    const bool namesPointer = variable->kind == Variable::Kind::Pointer && clause.ranges.empty() &&
                              marker.directive.language == Language::C;
    const bool namesTarget = clause.kind == Clause::Kind::DevicePtr ||
                             clause.kind == Clause::Kind::Present || !namesPointer;
    if (namesTarget && (clause.maps() || clause.kind == Clause::Kind::DevicePtr ||
                        clause.kind == Clause::Kind::FirstPrivate))
      return &clause;
  }
  return nullptr;
}

/// The clause of `marker` that names the C pointer `capture` itself, and not its data; or null.
const Clause *clauseForPointer(const Marker &marker, const Capture &capture) {
  const auto found = find_if(marker.directive.clauses, [&](const Clause &clause) {
    const Variable *variable = marker.variableOf(clause);
    return variable && !clause.member && clause.ranges.empty() &&
           (clause.allocates() || clause.kind == Clause::Kind::FirstPrivate) &&
           sameAddress(marker[variable->address], capture.address);
  });
  return found == marker.directive.clauses.end() ? nullptr : &*found;
}

/// A C pointer is a scalar, and has the rules of one.
Sharing sharingOfPointer(const Region &region, const Surroundings &surroundings,
                         const Capture &capture, bool isDeclared) {
  const bool isOpenMp = region.marker.directive.isOpenMp;
  const bool isEnclosed = any_of(surroundings.dataRegions, [&](const Marker *data) {
    return clauseForPointer(*data, capture) != nullptr;
  });
  if (const Clause *own = clauseForPointer(region.marker, capture)) {
    const bool comesBack = own->kind == Clause::Kind::Copy || own->kind == Clause::Kind::CopyOut ||
                           (isEnclosed && own->kind != Clause::Kind::FirstPrivate);
    return comesBack ? Sharing::Shared : Sharing::FirstPrivate;
  }
  return isDeclared || (!isOpenMp && (isEnclosed || region.rules.sharesScalars))
             ? Sharing::Shared
             : Sharing::Implicit;
}

/// The pointer or descriptor at `place`, or that of which Flang has put a copy there.
const Value *originalAt(const Value *place) {
  SmallPtrSet<const Value *, 4> seen;
  while (seen.insert(place).second) {
    if (const auto *first = dyn_cast<GetElementPtrInst>(place); first && first->hasAllZeroIndices())
      place = first->getPointerOperand();
    else if (isa<AllocaInst>(place) && !place->hasName())
      for (const Use &use : place->uses())
        if (const auto *copy = dyn_cast<MemCpyInst>(use.getUser());
            copy && &use == &copy->getRawDestUse())
          place = copy->getRawSource();
  }
  return place;
}

/// Whether a data clause of `marker` names a member that lies within the data of `capture`.
bool mapsPartOf(const Marker &marker, const Capture &capture) {
  return any_of(marker.directive.clauses, [&](const Clause &clause) {
    const Variable *whole = marker.variableOf(clause);
    if (!clause.member || clause.slot || !clause.maps() || !whole)
      return false;
    const Value *object = objectOf(marker[clause.base]);
    if (!capture.isHandle())
      return sameAddress(marker[whole->address], capture.address) &&
             sameAddress(object, objectOf(capture.address));
    const auto *pointer = dyn_cast<LoadInst>(object);
    return pointer &&
           sameAddress(originalAt(pointer->getPointerOperand()), originalAt(capture.address));
  });
}

/// A variable that is equivalenced to one member of a common block may run on over the next, and
/// a routine may name any member.
void noteOverlays(Region &region) {
  SmallPtrSet<const Value *, 4> overlaid;
  for (const Capture &capture : region.captures)
    if (capture.isEmbedded ||
        (!capture.isHandle() && !capture.variable.noAlias && capture.variable.neverCaptured))
      overlaid.insert(objectOf(capture.address));
  for (Capture &capture : region.captures)
    if (const Value *object = objectOf(capture.address);
        isa<GlobalVariable>(object) && overlaid.contains(object))
      capture.variable.noAlias = false;
}

} // namespace

static Directive::Default defaultOf(const Marker &marker, const Surroundings &surroundings) {
  Directive::Default found = marker.directive.defaultData;
  for (const Marker *data : reverse(surroundings.dataRegions))
    if (found == Directive::Default::Implicit)
      found = data->directive.defaultData;
  return found;
}

void listCaptures(Region &region, const Surroundings &surroundings) {
  const Marker &marker = region.marker;
  region.rules.defaultData = defaultOf(marker, surroundings);
  for (const auto [index, variable] : enumerate(marker.directive.variables)) {
    Capture &capture = region.captures.emplace_back();
    capture.variable = variable;
    capture.address = marker[variable.address];
    capture.bytes = marker[variable.bytes];
    capture.extents = marker[variable.extents];
    capture.lowerBounds = marker[variable.lowerBounds];
    capture.liveness = surroundings.uses[index].liveness;
    capture.mayBePresent = surroundings.uses[index].mayBePresent;
    capture.mayBePointedTo = surroundings.uses[index].mayBePointedTo;
    capture.isConfined = surroundings.uses[index].isConfined;
    capture.variable.neverCaptured |= surroundings.uses[index].isOnlyWay;
    capture.clause = clauseFor(marker, capture);
    capture.isMappedInParts = mapsPartOf(marker, capture);
    const Marker *nearest = nullptr;
    bool hasSeveralSections = false;
    for (const Marker *data : surroundings.dataRegions) {
      capture.isMappedInParts |= mapsPartOf(*data, capture);
      capture.membersAreMapped |= any_of(data->directive.clauses, [&](const Clause &clause) {
        const Variable *whole = data->variableOf(clause);
        return clause.member && whole && sameAddress((*data)[whole->address], capture.address);
      });
      if (const Clause *clause = clauseFor(*data, capture)) {
        hasSeveralSections |= nearest && capture.enclosing->hasBounds && clause->hasBounds;
        capture.enclosing = clause;
        nearest = data;
      }
    }
    if (nearest) {
      // Only the subscripts can tell which of several sections the construct uses.
      capture.enclosingIsCertain = !nearest->directive.condition && !hasSeveralSections;
      noteSection(marker, capture, *nearest);
    }
    const Clause *placing = capture.clause ? capture.clause : capture.enclosing;
    capture.isOnDevice = variable.onDevice || (placing && placing->kind == Clause::Kind::DevicePtr);
    const auto isAmong = [&](ArrayRef<Value *> addresses) {
      return any_of(addresses, [&](Value *each) { return sameAddress(each, capture.address); });
    };
    // To OpenMP, neither an inner directive nor a data region around this one maps a scalar.
    const bool isOpenMp = marker.directive.isOpenMp;
    bool reduced = isAmong(surroundings.reduced) && (!isOpenMp || marker.directive.combined);
    capture.isIndex = capture.isMarkedIndex = isAmong(surroundings.indices);
    for (const Clause &clause : marker.directive.clauses) {
      if (clause.variable != index || clause.member)
        continue;
      capture.isIndex |= clause.kind == Clause::Kind::Index;
      reduced |= clause.kind == Clause::Kind::Reduction;
      if (clause.kind == Clause::Kind::Reduction && isScalarReduction(marker, clause))
        capture.reduction = foldOf(clause.reduction, clause.fields.front().type.category);
    }

    const auto *global = dyn_cast<GlobalVariable>(objectOf(capture.address));
    const bool declared = global && residenceOf(*global) != Residence::Undeclared;
    const bool isCopied = (isOpenMp ? variable.isTarget : capture.enclosing != nullptr) ||
                          reduced || declared || region.rules.sharesScalars;
    if (capture.clause && capture.clause->kind == Clause::Kind::FirstPrivate) {
      capture.sharing = Sharing::FirstPrivate;
      IRBuilder<> builder(marker.call);
      std::tie(capture.sectionOffset, capture.sectionBytes) =
          resolveClause(marker, *capture.clause).span(builder);
    } else if (variable.kind == Variable::Kind::Scalar && !capture.clause && !variable.onDevice &&
               (capture.isIndex || !isCopied)) {
      capture.sharing = Sharing::Implicit;
    }
    if (variable.kind == Variable::Kind::Pointer && marker.directive.language == Language::C)
      capture.handleSharing = sharingOfPointer(region, surroundings, capture, declared);
    capture.isReduced = reduced;
  }
}

void completeCaptures(Region &region) {
  forgetAtLifetimeStarts(*region.function);
  simplify(*region.function);
  captureRoutineGlobals(region);
  noteOverlays(region);
}

} // namespace gangway
