#include "analysis/Footprint.h"

#include "analysis/Coverage.h"
#include "analysis/Guards.h"

using namespace llvm;

namespace gangway {
namespace {

/// How many iterations the guards rule out at one end of a loop, `distance` being 0 at that end.
std::int64_t skippedBy(const Constraints &guards, const Polynomial &distance) {
  std::int64_t skipped = 0;
  for (const Polynomial &guard : guards.atLeastZero)
    skipped = std::max(skipped, (distance - guard).asConstant().value_or(0));
  const Polynomial rest = distance - Polynomial(skipped);
  return skipped +
         (is_contained(guards.nonzero, rest) || is_contained(guards.nonzero, Polynomial() - rest));
}

Reach reachOf(Facts &facts, const Access &access, const Polynomial &offset) {
  Reach reach{&access, offset, facts.host.extentsOf(access.loop)};
  const Constraints guards = guardsOf(facts.nest, facts.polynomials, access.at->getParent());
  for (Extent &extent : reach.extents) {
    const Polynomial counter = facts.polynomials.of(extent.loop->counter);
    const std::int64_t first = skippedBy(guards, counter);
    const std::int64_t last = skippedBy(guards, extent.trips - Polynomial(1) - counter);
    extent.trips = extent.trips - Polynomial(first + last);
    reach.offset = reach.offset.with(extent.loop->counter, counter + Polynomial(first));
    for (Extent &inner : reach.extents)
      inner.trips = inner.trips.with(extent.loop->counter, counter + Polynomial(first));
  }
  return reach;
}

/// Whether the access happens for every value of the counters, and is linear in a rectangular nest.
bool isExact(Facts &facts, const Reach &reach) {
  Polynomial rest = reach.offset;
  for (const Extent &extent : reach.extents) {
    if (!facts.host.has(extent.trips))
      return false;
    rest = rest.without(extent.loop->counter);
  }
  return reach.access->offset && facts.host.has(rest) &&
         alwaysHappens(facts.nest, *reach.access, nullptr);
}

/// Also where the pointer is one of several, as when two are swapped, so long as none is moved.
std::optional<Polynomial> offsetOf(Facts &facts, const Access &access) {
  Value *pointer = getLoadStorePointerOperand(access.at);
  if (access.offset || !pointer || !access.bytes)
    return access.offset;
  const auto [root, offset] = facts.polynomials.addressOf(pointer);
  SetVector<Value *> choices;
  choices.insert(root);
  for (size_t next = 0; next < choices.size(); ++next)
    if (auto *choice = dyn_cast<Instruction>(choices[next]);
        isa_and_nonnull<PHINode, SelectInst>(choice))
      choices.insert_range(drop_begin(choice->operand_values(), isa<SelectInst>(choice) ? 1 : 0));
    else if (!facts.nest.region.inputOf(choices[next]))
      return std::nullopt;
  return offset;
}

/// Copies of single elements would cost more than a copy of everything.
bool fillsRows(Facts &facts, const Reach &reach) {
  const auto stepOf = [&](const Extent &extent) {
    return std::abs(facts.host.sample(reach.offset.coefficient(extent.loop->counter)));
  };
  return none_of(reach.extents, stepOf) || any_of(reach.extents, [&](const Extent &extent) {
           return stepOf(extent) == static_cast<std::int64_t>(reach.access->bytes);
         });
}

} // namespace

Footprint footprintOf(Facts &facts, const Object &object) {
  Footprint footprint{{}, true, false};
  for (const Access &access : facts.memory.accesses) {
    if (access.object != &object)
      continue;
    const std::optional<Polynomial> offset = offsetOf(facts, access);
    if (!offset || !facts.host.canBound(*offset, access.loop))
      return {};
    footprint.reaches.push_back(reachOf(facts, access, *offset));
    footprint.exact &= isExact(facts, footprint.reaches.back());
  }
  if (footprint.reaches.empty() ||
      (object.capture && !object.capture->isHandle() && facts.memory.callsMayReach(object)))
    return {};
  const Reach &first = footprint.reaches.front();
  footprint.overwritten = !first.access->reads && !facts.memory.callsMayReach(object) &&
                          isExact(facts, first) && fillsRows(facts, first) &&
                          all_of(drop_begin(footprint.reaches), [&](const Reach &other) {
                            return isCovered(facts, *other.access, first.access, nullptr, 0);
                          });
  footprint.exact |= footprint.overwritten;
  return footprint;
}

} // namespace gangway
