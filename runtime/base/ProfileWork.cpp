#include "runtime/base/ProfileWork.h"

#include "runtime/base/DistinctBytes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

namespace gangway::runtime {
namespace {

/// A card's memory is read in sectors, and its first cache serves a warp one line at a time.
constexpr double sectorBytes = 32, lineBytes = 128;
/// A shorter loop neither fills the lanes of a warp nor keeps a thread long.
constexpr double shortLoop = 16;
/// So many times the bytes that are counted may be accessed in places that are not known.
constexpr double weakestBound = 16;

using Amount = std::optional<double>;

Amount product(Amount first, Amount second) {
  return first && second ? Amount(*first * *second) : std::nullopt;
}

class Reader {
public:
  Reader(const gw_launch_note &note, const std::int64_t *values, bool isOnCpu)
      : note(note), loops(note.loops, note.loop_count), accesses(note.accesses, note.access_count),
        shared(isOnCpu ? GW_LOOP_ON_CORES : GW_LOOP_ON_THREADS) {
    for (int sum = 0; sum < note.sum_count; ++sum) {
      std::uint64_t total = 0;
      for (const gw_term &term :
           std::span(note.terms + note.sums[sum], note.terms + note.sums[sum + 1]))
        total += static_cast<std::uint64_t>(term.factor) * values[term.value];
      sums.push_back(static_cast<std::int64_t>(total));
    }
  }

  Work run() {
    work.isNoted = true;
    work.isSpecial = sums[note.is_special] != 0;
    work.hasSpecial = note.flags & GW_LAUNCH_HAS_SPECIAL;
    work.isSized = note.flags & GW_LAUNCH_SIZED;
    work.isFallback = note.flags & GW_LAUNCH_FALLBACK;
    for (const gw_cause_note &cause : std::span(note.causes, note.cause_count))
      if (sums[cause.holds] && work.overlapping.empty())
        work.overlapping = cause.arrays;
    countBytes();
    findOrder();
    if (shared == GW_LOOP_ON_THREADS && !work.isSpecial)
      findStrides();
    return std::move(work);
  }

private:
  [[nodiscard]] Amount tripsOf(int loop) const {
    const int sum = loops[loop].trips;
    return sum == GW_UNKNOWN_SUM ? std::nullopt
                                 : Amount(std::max(static_cast<double>(sums[sum]), 0.0));
  }

  /// Over `loop` and those around it: the shared ones, or the others.
  [[nodiscard]] Amount tripsAround(int loop, bool ofShared) const {
    Amount trips = 1;
    for (; loop >= 0; loop = loops[loop].parent)
      if (((loops[loop].flags & shared) != 0) == ofShared)
        trips = product(trips, tripsOf(loop));
    return trips;
  }

  [[nodiscard]] Amount passesOf(int loop) const {
    return product(tripsAround(loop, true), tripsAround(loop, false));
  }

  [[nodiscard]] bool encloses(int outer, int inner) const {
    return inner >= 0 && (inner == outer || encloses(outer, loops[inner].parent));
  }

  [[nodiscard]] Amount stepOf(const gw_access_note &access, int along) const {
    int loop = access.loop;
    for (const int step : access.steps) {
      if (loop == along)
        return step == GW_UNKNOWN_SUM ? std::nullopt
                                      : Amount(std::abs(static_cast<double>(sums[step])));
      if (loop = loops[loop].parent; loop < 0)
        break;
    }
    return std::nullopt;
  }

  /// An access is taken out of the innermost loops in which it stays put.
  [[nodiscard]] Amount executionsOf(const gw_access_note &access) const {
    int loop = access.loop;
    while (loop >= 0 && !(loops[loop].flags & shared) && stepOf(access, loop) == 0)
      loop = loops[loop].parent;
    return passesOf(loop);
  }

  [[nodiscard]] std::optional<Lattice> sectionOf(const gw_access_note &access) const {
    if (access.offset == GW_UNKNOWN_SUM)
      return std::nullopt;
    Lattice section{sums[access.offset], access.bytes, {}};
    const std::int32_t *step = std::begin(access.steps);
    for (int loop = access.loop; loop >= 0; loop = loops[loop].parent, ++step) {
      if (loops[loop].trips != GW_UNKNOWN_SUM)
        section.axes.push_back({sums[loops[loop].trips], sums[*step]});
      else if (sums[*step] != 0)
        return std::nullopt;
    }
    return section;
  }

  void countBytes() {
    struct Sections {
      std::vector<Lattice> certain, all;
      bool isComplete = true;
    };
    std::map<std::pair<int, int>, Sections> arrays;
    double uncounted = 0;
    for (const gw_access_note &access : accesses) {
      work.accessedBytes += executionsOf(access).value_or(0) * access.bytes;
      const std::optional<Lattice> section = sectionOf(access);
      uncounted += section ? 0 : executionsOf(access).value_or(0) * access.bytes;
      for (const int use : {GW_ACCESS_READS, GW_ACCESS_WRITES}) {
        if (!(access.flags & use))
          continue;
        Sections &sections = arrays[{access.array, use}];
        sections.isComplete &= section.has_value();
        if (section)
          sections.all.push_back(*section);
        if (section && (access.flags & GW_ACCESS_CERTAIN))
          sections.certain.push_back(*section);
      }
    }
    work.traffic = {0, 0.0};
    for (const auto &[key, sections] : arrays) {
      const Amount all = distinctBytes(sections.all);
      const Amount certain = sections.certain.size() == sections.all.size()
                                 ? all
                                 : Amount(distinctBytes(sections.certain));
      work.traffic.add({certain.value_or(0), sections.isComplete ? all : std::nullopt});
      work.largestArray = std::max(work.largestArray, (certain > 0 ? certain : all).value_or(0));
      bytesOf[key.first] = std::max(bytesOf[key.first], all.value_or(0));
    }
    // Such a bound would say nothing.
    if (uncounted > weakestBound * work.traffic.least)
      work.traffic.least = 0;
  }

  [[nodiscard]] OrderedLoop ordered(int index) const {
    using enum OrderedLoop::Cause;
    const gw_loop_note &loop = loops[index];
    OrderedLoop::Cause cause = *loop.reason ? Dependence : NotAsked;
    if (loop.flags & (GW_LOOP_SEQ | GW_LOOP_PARALLEL))
      cause = loop.flags & GW_LOOP_SEQ ? Seq : Placement;
    return {loop.line, cause, loop.reason, loop.remedy};
  }

  /// The most iterations that run at once in `loop`, or in the whole kernel if that is -1.
  [[nodiscard]] Amount widthOf(int loop) const {
    double most = 1;
    for (int inner = 0; inner < note.loop_count; ++inner) {
      if (loop >= 0 && !encloses(loop, inner))
        continue;
      const Amount width = tripsAround(inner, true);
      if (!width)
        return std::nullopt;
      most = std::max(most, *width);
    }
    return most;
  }

  void findOrder() {
    work.iterations = widthOf(-1);
    double longest = 0;
    for (int loop = 0; loop < note.loop_count; ++loop) {
      if (!(loops[loop].flags & GW_LOOP_ON_HOST)) {
        work.operations += passesOf(loop).value_or(0) * loops[loop].operations;
        work.divisions += passesOf(loop).value_or(0) * loops[loop].divisions;
      }
      // Such a loop is the algorithm's own schedule, which the user cannot change.
      if ((loops[loop].flags & (GW_LOOP_OF_ALGORITHM | shared)) == GW_LOOP_OF_ALGORITHM)
        work.isSpecial = work.hasSpecial = true;
      else if (loops[loop].flags & GW_LOOP_ON_HOST)
        work.hostLoop = ordered(loop);
      else if (!(loops[loop].flags & shared) && tripsOf(loop).value_or(shortLoop) >= shortLoop) {
        // The longest is blamed, but one that needs no new algorithm comes first.
        const OrderedLoop blamed = ordered(loop);
        const double weight = tripsOf(loop).value_or(shortLoop) *
                              (blamed.cause == OrderedLoop::Cause::Dependence ? 1 : shortLoop);
        if (weight > longest) {
          longest = weight;
          work.serial = {blamed, stepsThrough(loop), widthOf(loop)};
        }
      }
    }
  }

  /// The most ordered iterations of any chain of loops that has `loop` in it.
  [[nodiscard]] Amount stepsThrough(int loop) const {
    Amount most = tripsAround(loop, false);
    for (int inner = loop; most && inner < note.loop_count; ++inner)
      if (encloses(loop, inner))
        most = std::max(most, tripsAround(inner, false));
    return most;
  }

  /// The loop around `access` that goes through its array in the least steps, or -1.
  [[nodiscard]] int walkerOf(const gw_access_note &access) const {
    int best = -1;
    double least = sectorBytes;
    for (int loop = access.loop; loop >= 0; loop = loops[loop].parent)
      if (const double step = stepOf(access, loop).value_or(0); step > 0 && step < least) {
        best = loop;
        least = step;
      }
    return best;
  }

  void findStrides() {
    // Conditions may make an access rare, unless they guard the whole body.
    const bool hasCertain = std::ranges::any_of(accesses, [](const gw_access_note &access) {
      return access.lanes >= 0 && (access.flags & GW_ACCESS_CERTAIN);
    });
    std::map<int, double> wasteOf;
    double total = 0;
    double worst = 0;
    for (const gw_access_note &access : accesses) {
      if (access.lanes < 0 || (hasCertain && !(access.flags & GW_ACCESS_CERTAIN)) ||
          tripsOf(access.lanes).value_or(shortLoop) < shortLoop)
        continue;
      const double step = stepOf(access, access.lanes).value_or(0);
      const double count = executionsOf(access).value_or(0);
      const int walker = walkerOf(access);
      if (step < sectorBytes || step <= access.bytes ||
          (walker >= 0 && (loops[walker].flags & GW_LOOP_IN_TILE)))
        continue;
      // A warp's accesses to all the fields of short records share their lines.
      const bool isRecord = step < lineBytes;
      if (isRecord &&
          2 * bytesOf[access.array] >= step * tripsAround(access.loop, true).value_or(0))
        continue;
      // A sector that is stored in part is read first.
      const double waste = count * sectorBytes * (access.flags & GW_ACCESS_WRITES ? 2 : 1);
      total += waste;
      if (double &ofArray = wasteOf[access.array] += waste; ofArray > worst) {
        worst = ofArray;
        const bool isWalked = walker >= 0 && !(loops[walker].flags & shared);
        work.strided = {note.arrays[access.array],
                        access.line,
                        loops[access.lanes].line,
                        step,
                        isWalked ? std::optional(ordered(walker)) : std::nullopt,
                        isRecord};
      }
    }
    if (work.strided)
      work.strided->wastedBytes = total;
  }

  const gw_launch_note &note;
  std::span<const gw_loop_note> loops;
  std::span<const gw_access_note> accesses;
  int shared; ///< The flag of the loops that this target shares out.
  std::vector<std::int64_t> sums;
  std::map<int, double> bytesOf; ///< By array.
  Work work;
};

} // namespace

Work workOf(const gw_launch_note &note, const std::int64_t *values, bool isOnCpu) {
  return Reader(note, values, isOnCpu).run();
}

} // namespace gangway::runtime
