#include "analysis/WorkingSet.h"

using namespace llvm;

namespace gangway {
namespace {

/// Room for a filter of 7 by 7, or for a star of radius 8 in three dimensions.
constexpr size_t mostWrittenOut = 1500;
/// The most elements that a thread may have in hand, and the most that may be left of a hundred
/// once its points have shared them.
constexpr size_t stencilElements = 128, percentLeft = 85;

std::int64_t shortTrips(Facts &facts, const CountedLoop &loop) {
  return std::max<std::int64_t>(facts.host.tripsOf(loop).constantTerm(), 0);
}

} // namespace

WorkingSet::WorkingSet(Facts &facts, const CountedLoop &body) : facts(facts) {
  const std::vector<const Access *> accesses = facts.memory.in(body);
  for (const Access *access : accesses) {
    std::vector<Polynomial> offsets{access->offset.value_or(Polynomial())};
    for (const CountedLoop *loop = access->loop; loop != &body; loop = loop->parent)
      for (const Polynomial &offset : std::exchange(offsets, {}))
        for (std::int64_t index = 0; index < shortTrips(facts, *loop); ++index)
          offsets.push_back(offset.with(loop->counter, Polynomial(index)));
    const bool isShareable = access->offset && access->object->capture &&
                             facts.nest.alwaysRuns(access->at->getParent()) &&
                             access->offset->allAtoms([&](Value *atom) {
                               return Nest::isCounter(atom) || facts.host.has(atom);
                             }) &&
                             none_of(accesses, [&](const Access *other) {
                               return other->writes && other->object == access->object;
                             });
    for (Polynomial &offset : offsets)
      touches.push_back({access, std::move(offset), isShareable});
  }
}

size_t WorkingSet::count(const CountedLoop &loop, unsigned iterations) const {
  std::set<std::pair<const Object *, std::uint64_t>> elements;
  size_t others = 0;
  for (const auto &[access, offset, isShareable] : touches) {
    const std::uint64_t first = facts.host.sample(offset);
    const std::uint64_t step = facts.host.sample(offset.coefficient(loop.counter));
    for (unsigned index = 0; isShareable && index < iterations; ++index)
      elements.emplace(access->object, first + (index * step));
    others += isShareable ? 0 : iterations;
  }
  return elements.size() + others;
}

std::uint64_t WorkingSet::bytesAlong(const CountedLoop &loop, unsigned iterations) const {
  std::map<const Object *, Polynomial> origins;
  std::set<std::pair<const Object *, double>> planes;
  std::uint64_t bytes = 0;
  for (const auto &[access, offset, isShareable] : touches) {
    const auto step = static_cast<double>(facts.host.sample(offset.coefficient(loop.counter)));
    if (step == 0)
      continue;
    const Polynomial &origin = origins.try_emplace(access->object, offset).first->second;
    const double first = std::round(static_cast<double>(facts.host.sample(offset - origin)) / step);
    for (unsigned index = 0; index < iterations; ++index)
      bytes += planes.emplace(access->object, first + index).second ? access->bytes : 0;
  }
  return bytes;
}

bool WorkingSet::isStencilAlong(const CountedLoop &loop) const {
  const size_t together = count(loop, pointsOfStencil);
  return together <= stencilElements &&
         100 * together <= percentLeft * count(loop, 1) * pointsOfStencil;
}

std::uint64_t WorkingSet::bytesIfFused(const CountedLoop &loop, const WorkingSet &other,
                                       const CountedLoop &its) const {
  std::set<std::pair<const Object *, std::uint64_t>> elements;
  std::uint64_t bytes = 0;
  for (const auto [part, along] : {std::pair(this, &loop), std::pair(&other, &its)})
    for (const auto &[access, offset, isShareable] : part->touches) {
      if (!facts.nest.alwaysRuns(access->at->getParent()))
        continue;
      Polynomial start = offset;
      for (const CountedLoop *outer = access->loop; outer; outer = outer->parent)
        start = start.without(outer->counter);
      const std::uint64_t first = facts.host.sample(start);
      const std::uint64_t step = facts.host.sample(offset.coefficient(along->counter));
      for (unsigned index = 0; index < pointsOfStencil; ++index)
        if (!isShareable || elements.emplace(access->object, first + (index * step)).second)
          bytes += access->bytes;
    }
  return bytes;
}

std::optional<size_t> writtenOutSize(Facts &facts, const CountedLoop &loop) {
  if (loop.cycle->getSubLoops().size() != loop.children.size())
    return std::nullopt;
  size_t size = 0;
  for (const Item &item : loop.body)
    if (!item.loop)
      size += item.instructions().size();
  for (const CountedLoop *child : loop.children) {
    const std::optional<size_t> each = child->unconditional && isShort(facts, *child)
                                           ? writtenOutSize(facts, *child)
                                           : std::nullopt;
    if (!each)
      return std::nullopt;
    size += *each * shortTrips(facts, *child);
  }
  return size <= mostWrittenOut ? std::optional(size) : std::nullopt;
}

size_t writtenOutArithmetic(Facts &facts, const CountedLoop &loop) {
  SetVector<const Instruction *> data;
  for (const Access *access : facts.memory.in(loop))
    if (access->reads)
      data.insert(access->at);
  size_t operations = 0;
  for (size_t next = 0; next < data.size(); ++next)
    for (const User *user : data[next]->users()) {
      const auto *each = cast<Instruction>(user);
      if (!loop.cycle->contains(each) || isa<GetElementPtrInst, StoreInst>(each) ||
          !data.insert(each) || isa<PHINode, CastInst>(each))
        continue;
      size_t times = 1;
      for (const CountedLoop &inner : facts.nest.loops)
        if (&inner != &loop && loop.encloses(&inner) && inner.cycle->contains(each))
          times *= shortTrips(facts, inner);
      operations += times;
    }
  return operations;
}

} // namespace gangway
