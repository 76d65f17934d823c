#include "analysis/Footprint.h"

using namespace llvm;

namespace gangway {
namespace {

/// Whether the access happens for every value of the counters, in a rectangular nest.
bool alwaysHappens(Facts &facts, const Access &access) {
  for (const CountedLoop *loop = access.loop; loop; loop = loop->parent)
    if (!loop->unconditional || !facts.host.has(facts.host.tripsOf(*loop)))
      return false;
  return facts.nest.alwaysRuns(access.at->getParent());
}

/// Whether the nest leaves no gaps: each loop steps over just what the smaller steps cover.
bool isDense(Facts &facts, const Access &access, const Polynomial &offset) {
  std::vector<const CountedLoop *> loops;
  for (const CountedLoop *loop = access.loop; loop; loop = loop->parent)
    if (!offset.coefficient(loop->counter).isZero())
      loops.push_back(loop);
  Polynomial covered(static_cast<std::int64_t>(access.bytes));
  while (!loops.empty()) {
    const auto next = find_if(loops, [&](const CountedLoop *loop) {
      const Polynomial step = offset.coefficient(loop->counter);
      return step == covered || (step + covered).isZero();
    });
    if (next == loops.end())
      return false;
    covered = covered * facts.host.tripsOf(**next);
    loops.erase(next);
  }
  return true;
}

} // namespace

Footprint footprintOf(Facts &facts, const Object &object) {
  Footprint footprint{{}, true, false};
  for (const Access &access : facts.memory.accesses) {
    if (access.object != &object)
      continue;
    if (!access.offset || !facts.host.canBound(*access.offset, access.loop))
      return {};
    footprint.accesses.push_back(&access);
    footprint.exact &= alwaysHappens(facts, access);
    footprint.overwritten = footprint.exact && !object.read && footprint.accesses.size() == 1 &&
                            isDense(facts, access, *access.offset);
  }
  return footprint;
}

} // namespace gangway
