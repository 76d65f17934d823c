#include "analysis/GangLoops.h"
#include "plan/Bands.h"
#include "plan/Gangs.h"
#include "plan/Interleave.h"
#include "plan/Partition.h"
#include "plan/Scheduler.h"
#include "plan/Tallies.h"

using namespace llvm;

namespace gangway {
namespace {

using Of = Dimension::Of;
constexpr Axes lanes = axisBit(0);
constexpr Axes rows = axisBit(1);

/// Each block clears and adds up all its counts, so a few large ones do best.
constexpr unsigned tallyingBlock = 1024;
/// A block takes as long to hand in its sums as to go through a small body a few times.
constexpr std::int32_t roundsOfLightReduction = 8;
/// On an H100, twice as much pushes rows of doubles out of the cache, and half slows a softmax.
constexpr std::uint64_t bytesOfRereadingLane = 32;

class SimtScheduler {
public:
  SimtScheduler(Facts &facts, const Variant &variant, const KernelPlan &kernel)
      : facts(facts), variant(variant), kernel(kernel) {}

  Schedule run() {
    const std::vector<const CountedLoop *> loops = topLoops(kernel);
    if (kernel.gangs == KernelPlan::Gangs::Sharing) {
      const Band band = bandFrom(facts, variant, *loops.front());
      if (!hasSizeClause(band) && !wantsThreadsInside(*band.back(), band))
        placeOnGrid(band);
      else
        placeInTeams(*loops.front(), lanes | rows);
    } else {
      for (const CountedLoop *loop : loops)
        placeInTeams(*loop, lanes | rows);
    }
    for (const auto &[loop, each] : schedule.loops)
      schedule.threadAxes |= each.threadAxes();
    if (tuned && kernel.shared && schedule.threadAxes)
      schedule.tallies = findTallies(facts, variant, kernel);
    if (!schedule.tallies.empty() && !schedule.teams && schedule.threadAxes == lanes)
      schedule.blockThreads = tallyingBlock;
    if (!schedule.tallies.empty())
      schedule.leastRounds = INT32_MAX;
    else if (kernel.shared && isLightReduction(*kernel.shared))
      schedule.leastRounds = roundsOfLightReduction;
    schedule.goesEitherWay = tuned && kernel.shared && canGoEitherWay(*kernel.shared);
    if (!schedule.goesEitherWay || !schedule.anyBlock ||
        !facts.nest.region.directive().numGangs.empty())
      schedule.depthBytes = 0;
    if (tuned && schedule.hasRows)
      widenForRereading();
    if (schedule.teams)
      findFences();
    return std::move(schedule);
  }

private:
  static const LoopClauses &clausesOf(const CountedLoop &loop) {
    static const LoopClauses none;
    return loop.directive ? loop.directive->clauses : none;
  }
  static bool saysThreads(const CountedLoop &loop) {
    return clausesOf(loop).worker || clausesOf(loop).vector;
  }
  static bool anyInside(const CountedLoop &loop, function_ref<bool(const CountedLoop &)> holds) {
    return any_of(loop.children, [&](const CountedLoop *child) {
      return holds(*child) || anyInside(*child, holds);
    });
  }

  bool hasSizeClause(const Band &band) const {
    // A gang for each plane of a nest would leave most of a large card idle.
    if (gangsAreOnlyALimit(facts, kernel) && band.size() > 1 && band[1]->place == 0)
      return false;
    const Directive &directive = facts.nest.region.directive();
    return !directive.numGangs.empty() || directive.numWorkers ||
           (band.size() == 1 &&
            (directive.vectorLength || (band[0]->directive && band[0]->directive->lanes)));
  }

  /// Only small bodies are interleaved.
  bool isLightReduction(const CountedLoop &shared) const {
    return !schedule.teams && !shared.carried().empty() &&
           any_of(schedule.loops, [](const auto &each) { return each.second.copies > 1; }) &&
           !anyInside(shared,
                      [&](const CountedLoop &loop) { return !schedule.loops.contains(&loop); });
  }

  /// Reductions keep one order, and so their bits. Uneven iterations may have been sorted.
  bool canGoEitherWay(const CountedLoop &shared) const {
    const auto isUneven = [&](const CountedLoop &loop) {
      return !facts.host.has(facts.host.tripsOf(loop));
    };
    return !facts.nest.region.isStepped && schedule.tallies.empty() && shared.carried().empty() &&
           shared.arrayReductions.empty() && !isUneven(shared) && !anyInside(shared, isUneven) &&
           (facts.nest.region.directive().numGangs.empty() || gangsAreOnlyALimit(facts, kernel));
  }

  /// Wide teams have few rows in hand at once, so a second loop finds its row in the cache.
  void widenForRereading() {
    DenseMap<const Object *, const CountedLoop *> first;
    for (const Access *access :
         kernel.shared ? facts.memory.in(*kernel.shared) : std::vector<const Access *>())
      if (const CountedLoop *loop = access->loop;
          schedule.of(*loop).threadAxes() == lanes && access->offset && access->object->capture &&
          !access->offset->coefficient(loop->counter).isZero() &&
          !access->offset->coefficient(kernel.shared->counter).isZero() &&
          first.try_emplace(access->object, loop).first->second != loop && access->reads)
        schedule.iterationsOfLane =
            divideCeil(bytesOfRereadingLane, std::max<std::uint64_t>(access->bytes, 4));
  }

  /// Whether a team could share the memory that an iteration of `loop` allocates.
  bool canShareMemory(const CountedLoop &loop) const {
    return all_of(facts.memory.objects, [&](const Object &object) {
      auto *variable = dyn_cast_or_null<AllocaInst>(object.root);
      if (!variable || facts.host.has(variable->getArraySize()))
        return true;
      const CountedLoop *owner = facts.nest.loopOf(variable->getParent());
      return owner && (owner == &loop || !owner->encloses(&loop));
    });
  }

  /// Whether `loop` should be spread over threads, although the loops `outer` could use them.
  bool wantsThreads(const CountedLoop &loop, const Band &outer) const {
    if (!variant.of(loop).parallel || !canShareMemory(loop))
      return false;
    if (outer.empty())
      return true;
    if (any_of(outer, [](const CountedLoop *each) { return clausesOf(*each).vector; }))
      return false;
    if (saysThreads(loop))
      return true;
    if (isShort(facts, loop))
      return false;
    double outside = INFINITY;
    for (const CountedLoop *each : outer)
      outside = std::min(outside, scatterOf(facts, *each, loop));
    const double inside = scatterOf(facts, loop, loop);
    if (facts.nest.isDeclaredIndependent(loop))
      return inside <= 2 * outside || outside == 0;
    return 2 * inside <= outside && outside > 0 && !hasPrivateMemory(facts, *outer.back());
  }

  bool wantsThreadsInside(const CountedLoop &loop, const Band &outer) const {
    return anyInside(loop, [&](const CountedLoop &inner) { return wantsThreads(inner, outer); });
  }

  void fuse(const CountedLoop &outer, const CountedLoop &inner) {
    schedule.loops[&outer].fused.push_back(&inner);
    schedule.loops[&inner].isFused = true;
  }

  /// The host cannot shape a grid for extents that only the device has. Numbered together, the
  /// iterations fill a grid of one axis whatever those are.
  void placeInLine(const Band &band, const CountedLoop &fastest) {
    for (const CountedLoop *inner : drop_begin(band))
      fuse(*band.front(), *inner);
    LoopSchedule &leader = schedule.loops[band.front()];
    leader.spread = {{Of::Block, 0}, {Of::Thread, 0}};
    leader.fastest = &fastest;
    leader.leadsBand = leader.acrossGangs = true;
    leader.bandAxes = lanes;
  }

  /// Gives each loop of a band its own axis of the grid, and axis 0 to the one that walks memory.
  void placeOnGrid(const Band &band) {
    const CountedLoop *fastest = band.back();
    for (const CountedLoop *loop : reverse(band))
      if (scatterOf(facts, *loop, *band.back()) < scatterOf(facts, *fastest, *band.back()) &&
          scatterOf(facts, *loop, *band.back()) > 0)
        fastest = loop;
    if (band.size() > 1 && rectangularDepth(facts, variant, band) == band.size() &&
        !all_of(band, [&](const CountedLoop *loop) { return facts.host.canBoundTrips(*loop); })) {
      placeInLine(band, *fastest);
      return;
    }
    Band others = band;
    erase(others, fastest);
    for (const CountedLoop *last = others.empty() ? nullptr : others[0]; others.size() > 2;) {
      if (others[1]->parent != last || others[0]->defines(others[1]->trips)) {
        others.pop_back();
        continue;
      }
      fuse(*others[0], *(last = others[1]));
      others.erase(others.begin() + 1);
    }
    others.push_back(fastest);
    Axes used = 0;
    for (const auto [axis, loop] : enumerate(reverse(others))) {
      const auto number = static_cast<unsigned>(axis);
      schedule.loops[loop].spread = {{Of::Block, number}, {Of::Thread, number}};
      used |= axisBit(number);
    }
    LoopSchedule &leader = schedule.loops[band.front()];
    leader.leadsBand = leader.acrossGangs = true;
    leader.bandAxes = used;
    schedule.anyBlock = tuned && others.size() > 1 && isPlainBand(facts, band) &&
                        none_of(facts.memory.in(*band.front()), [](const Access *access) {
                          return access->atomic || !access->bytes;
                        });
    if (tuned)
      interleaveOnGrid(facts, variant, band, others, schedule);
  }

  /// The classic mapping: gangs are blocks, workers are rows of a block, and the vector is a row.
  /// `idle` are the thread axes that enclosing loops have left.
  void placeInTeams(const CountedLoop &loop, Axes idle, const Band &outer = {}) {
    schedule.teams = true;
    const bool gang = isGangLoop(facts, kernel, loop);
    const bool betterInside =
        idle == lanes && !clausesOf(loop).vector && variant.of(loop).parallel &&
        anyInside(loop, [&](const CountedLoop &inner) {
          return wantsThreads(inner, outer) &&
                 (clausesOf(inner).vector ||
                  scatterOf(facts, inner, inner) < scatterOf(facts, loop, inner));
        });
    const bool gangInside =
        anyInside(loop, [&](const CountedLoop &inner) { return isGangLoop(facts, kernel, inner); });
    // A gang has one copy of its private arrays, so it takes such iterations one at a time.
    const bool usesGangsCopy = variant.gangsHaveCopies && asksForGangs(facts.nest, loop) &&
                               writesOuterPrivate(facts, loop);
    if (!gang &&
        (usesGangsCopy || !idle || gangInside || betterInside || !wantsThreads(loop, outer))) {
      for (const CountedLoop *child : loop.children)
        placeInTeams(*child, idle, outer);
      return;
    }

    // Loops under one directive are fused; so are those to which the user gave no level.
    Band band = bandFrom(facts, variant, loop);
    size_t depth = 1;
    while (depth < rectangularDepth(facts, variant, band) &&
           (band[depth]->place > 0 || (kernel.gangs == KernelPlan::Gangs::Sharing &&
                                       !saysThreads(*band[depth]) && depth + 1 < band.size())))
      fuse(loop, *band[depth++]);
    band.resize(depth);
    const CountedLoop &innermost = *band.back();

    LoopSchedule &placed = schedule.loops[&loop];
    const bool redundant = kernel.gangs == KernelPlan::Gangs::Redundant;
    if (gang)
      placed.spread = {{Of::Block, redundant ? clausesOf(loop).gangDimension - 1 : 0}};
    Axes taken = idle;
    placed.inChunks = gang && redundant && isDealtInChunks(facts, variant, loop);
    if (gangInside || variant.of(loop).perGang || usesGangsCopy || !canShareMemory(loop))
      taken = 0;
    else if (idle != lanes && wantsThreadsInside(innermost, band))
      taken = gang && !clausesOf(loop).worker &&
                      anyInside(innermost,
                                [&](const CountedLoop &each) {
                                  return clausesOf(each).worker && !clausesOf(each).vector;
                                })
                  ? 0
                  : rows;
    for (const unsigned axis : {1U, 0U})
      if (taken & axisBit(axis))
        placed.spread.push_back({Of::Thread, axis});
    placed.leadsBand = true;
    placed.bandAxes = taken;
    placed.acrossGangs = gang;
    if (tuned && taken == lanes && band.size() == 1)
      interleaveInTeam(facts, loop, placed);
    schedule.hasRows |= taken == rows;
    schedule.hasWorkers |= taken == rows && !gang;
    for (const CountedLoop *child : innermost.children)
      placeInTeams(*child, idle & ~taken, taken ? band : Band());
  }

  /// Finds what threads of one team may tell each other through memory.
  void findFences() {
    std::vector<const Access *> accesses;
    for (const Item *item : kernel.items)
      for (const Instruction *instruction : item->instructions())
        append_range(accesses, facts.memory.of(instruction));
    const auto meets = [&](const Access *access, function_ref<bool(const Access &)> isOther) {
      return any_of(accesses, [&](const Access *other) {
        return isOther(*other) && facts.memory.conflict(*access, *other, variant.assume);
      });
    };
    for (const Access *access : accesses)
      if (meets(access, [&](const Access &other) { return other.at != access->at; }))
        schedule.fenced.insert(access->at);

    for (const auto &[loop, placed] : schedule.loops) {
      // The iterations of a loop that gangs share out need no order, nor does its kernel's end.
      if (!placed.leadsBand || (placed.acrossGangs && kernel.gangs == KernelPlan::Gangs::Sharing))
        continue;
      bool repeats = false;
      for (const CountedLoop *each = loop; each; each = each->parent)
        repeats |= !each->unconditional || (each != loop && schedule.of(*each).spread.empty() &&
                                            !schedule.of(*each).isFused);
      if (any_of(facts.memory.in(*loop), [&](const Access *access) {
            const Object &object = *access->object;
            if (loop->encloses(object.scope) || object.perThread)
              return false;
            return (access->writes && (repeats || object.kind == Object::Kind::Private)) ||
                   meets(access, [&](const Access &other) { return !loop->encloses(other.loop); });
          }))
        schedule.fenced.insert(loop);
    }
  }

  Facts &facts;
  const Variant &variant;
  const KernelPlan &kernel;
  bool tuned = !variant.isFallback;
  Schedule schedule;
};

} // namespace

Schedule scheduleForSimt(Facts &facts, const Variant &variant, const KernelPlan &kernel) {
  return SimtScheduler(facts, variant, kernel).run();
}

} // namespace gangway
