#include "analysis/Races.h"

using namespace llvm;

namespace gangway {
namespace {

constexpr std::int64_t iterationsTried = 3, innerIterationsTried = 2;
constexpr size_t mostPlaces = 16;

/// The addresses of `access` in the first iterations of the loops inside `loop`, if it is certain
/// to reach them.
std::vector<Polynomial> firstPlaces(Facts &facts, const Access &access, const CountedLoop &loop) {
  if (!access.offset || access.atomic || !access.object->capture ||
      !facts.nest.alwaysRuns(access.at->getParent()))
    return {};
  std::vector<Polynomial> places{*access.offset};
  for (const CountedLoop *inner = access.loop; inner != &loop; inner = inner->parent) {
    const std::int64_t trips =
        facts.host.tripsOf(*inner).asConstant().value_or(innerIterationsTried);
    if (!inner->unconditional || loop.defines(inner->trips) || trips < 1)
      return {};
    const std::vector<Polynomial> before = std::exchange(places, {});
    for (const Polynomial &place : before) {
      places.push_back(place.with(inner->counter, Polynomial()));
      if (trips > 1 && before.size() < mostPlaces)
        places.push_back(place.with(inner->counter, Polynomial(1)));
    }
  }
  const bool isFixed = places.front().allAtoms([&](Value *atom) {
    return atom == loop.counter || facts.memory.isInvariant(atom, loop, Assume::Disjoint);
  });
  return isFixed ? places : std::vector<Polynomial>();
}

} // namespace

std::optional<Race> findRace(Facts &facts, const CountedLoop &loop) {
  const std::int64_t iterations =
      std::min(facts.host.tripsOf(loop).asConstant().value_or(iterationsTried), iterationsTried);
  using Place = std::pair<const Object *, std::map<Polynomial::Monomial, std::int64_t>>;
  std::map<Place, std::map<std::int64_t, const Access *>> writers;
  for (const bool writing : {true, false})
    for (const Access *access : facts.memory.in(loop)) {
      if (access->writes != writing || !access->object->written)
        continue;
      for (const Polynomial &place : firstPlaces(facts, *access, loop))
        for (std::int64_t iteration = 0; iteration < iterations; ++iteration) {
          auto &found =
              writers[{access->object, place.with(loop.counter, Polynomial(iteration)).terms()}];
          if (writing)
            found.try_emplace(iteration, access);
          else
            for (const auto &[other, write] : found)
              if (other != iteration)
                return Race{write, access};
        }
    }
  return std::nullopt;
}

} // namespace gangway
