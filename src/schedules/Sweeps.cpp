#include "schedules/Sweeps.h"

#include "analysis/Strides.h"

using namespace llvm;

namespace gangway {
namespace {

/// Accesses that are more steps apart than this belong to different streams.
constexpr int farthestNeighbour = 4;
/// A body with more instructions, once its loops are written out, is not worth a second copy.
constexpr std::int64_t largestBody = 20000;
/// What an asynchronous copy can move.
constexpr std::uint64_t leastCopy = 4, mostCopy = 16;

/// One instance of an access.
struct Touch {
  const Access *access;
  std::vector<std::int64_t> counters;
  bool isCertain;
  int place = 0;
};

/// The touches of one stream, in the order of the program.
struct Run {
  Polynomial start, step;
  std::uint64_t bytes;
  std::vector<Touch> touches;
  int newest = 0;
};

class SweepFinder {
public:
  SweepFinder(const Variant &variant, const CountedLoop &loop)
      : facts(*variant.facts), assume(variant.assume), loop(loop) {}

  std::optional<Sweep> run() {
    sweep.loop = &loop;
    if (isShort(facts, loop) || !facts.host.canBoundTrips(loop) || !visit(loop, {}, true))
      return std::nullopt;
    for (const auto &[object, touches] : byObject)
      if (object->kind == Object::Kind::Captured && !loop.defines(object->root) &&
          !meetsOthers(*object))
        addStreams(touches);
    if (none_of(sweep.streams, [](const Stream &each) { return each.isFetched; }))
      return std::nullopt;
    return std::move(sweep);
  }

private:
  /// Lists the touches of one iteration of `scope`. Returns false if they cannot all be known.
  bool visit(const CountedLoop &scope, const std::vector<std::int64_t> &counters, bool isCertain) {
    if (!scope.arrayReductions.empty())
      return false;
    for (const Item &item : scope.body)
      for (const BasicBlock *block : item.blocks) {
        const CountedLoop *inner = facts.nest.loopAt(block);
        if (inner ? inner->parent == &scope && !visitInner(*inner, counters, isCertain)
                  : facts.nest.loopOf(block) == &scope &&
                        !visitBlock(*block, counters, isCertain && facts.nest.alwaysRuns(block)))
          return false;
      }
    return true;
  }

  bool visitInner(const CountedLoop &inner, std::vector<std::int64_t> counters, bool isCertain) {
    if (!isShort(facts, inner))
      return false;
    const std::int64_t trips = facts.host.tripsOf(inner).constantTerm();
    for (counters.push_back(0); counters.back() < trips; ++counters.back())
      if (!visit(inner, counters, isCertain && inner.unconditional))
        return false;
    return true;
  }

  bool visitBlock(const BasicBlock &block, const std::vector<std::int64_t> &counters,
                  bool isCertain) {
    for (const Instruction &each : block) {
      const std::vector<const Access *> accesses = facts.memory.of(&each);
      // A call might end the program before the loop reaches the elements that it has fetched.
      if (hasEffect(each) && (accesses.size() != 1 || isa<CallBase>(each)))
        return false;
      for (const Access *access : accesses)
        byObject[access->object].push_back({access, counters, isCertain});
    }
    size += static_cast<std::int64_t>(block.size());
    return size <= largestBody;
  }

  [[nodiscard]] bool meetsOthers(const Object &object) const {
    const std::vector<const Access *> all = facts.memory.in(loop);
    return any_of(all, [&](const Access *own) {
      return own->object == &object && any_of(all, [&](const Access *other) {
               return other->object != &object && facts.memory.conflict(*own, *other, assume);
             });
    });
  }

  /// With constants for the counters of inner loops. None unless it moves by a step that the host
  /// has.
  std::optional<Polynomial> offsetOf(const Touch &touch) {
    std::optional<Polynomial> offset = touch.access->offset;
    if (!offset || !touch.access->isPlain())
      return std::nullopt;
    const CountedLoop *inner = touch.access->loop;
    for (const std::int64_t counter : reverse(touch.counters)) {
      offset = offset->with(inner->counter, Polynomial(counter));
      inner = inner->parent;
    }
    const Polynomial step = offset->coefficient(loop.counter);
    if (step.isZero() || !facts.host.has(step) ||
        !offset->without(loop.counter).allAtoms([&](Value *atom) {
          return !loop.defines(atom) || facts.host.has(atom);
        }))
      return std::nullopt;
    return offset;
  }

  static void addToRun(std::vector<Run> &runs, Touch touch, const Polynomial &start,
                       const Polynomial &step) {
    for (Run &run : runs) {
      if (run.step != step || run.bytes != touch.access->bytes)
        continue;
      const Polynomial distance = start - run.start;
      for (touch.place = run.newest - farthestNeighbour; touch.place <= farthestNeighbour;
           ++touch.place) {
        if (distance != step * Polynomial(touch.place))
          continue;
        run.touches.push_back(touch);
        if (touch.place < 0) {
          run.start = start;
          run.newest -= touch.place;
          for (Touch &each : run.touches)
            each.place -= touch.place;
        }
        run.newest = std::max(run.newest, touch.place);
        return;
      }
    }
    touch.place = 0;
    runs.push_back({start, step, touch.access->bytes, {touch}});
  }

  static bool writes(ArrayRef<Touch> touches) {
    return any_of(touches, [](const Touch &each) { return each.access->writes; });
  }

  /// What keeps the runs of one array apart, or none if they are unlikely to be.
  std::optional<std::vector<StreamGap>> gapsBetween(ArrayRef<Run> runs) {
    std::vector<StreamGap> gaps;
    for (const auto [index, first] : enumerate(runs))
      for (const Run &second : runs.take_front(index)) {
        if (!writes(first.touches) && !writes(second.touches))
          continue;
        StreamGap gap{first.start - second.start, first.step, std::max(first.newest, second.newest),
                      std::max(first.bytes, second.bytes)};
        if (first.step != second.step || !facts.host.has(gap.distance) || gap.distance.isZero())
          return std::nullopt;
        if (gap.distance.terms().rbegin()->second < 0)
          gap.distance = Polynomial() - gap.distance;
        if (!is_contained(gaps, gap))
          gaps.push_back(std::move(gap));
      }
    return gaps;
  }

  /// `touches` are all those of one object.
  void addStreams(ArrayRef<Touch> touches) {
    std::vector<Run> runs;
    for (const Touch &touch : touches)
      if (const std::optional<Polynomial> offset = offsetOf(touch))
        addToRun(runs, touch, offset->without(loop.counter), offset->coefficient(loop.counter));
      else if (writes(touches))
        return;
    const std::optional<std::vector<StreamGap>> gaps = gapsBetween(runs);
    if (!gaps)
      return;
    const size_t before = sweep.streams.size();
    for (const Run &run : runs)
      addStream(run);
    if (sweep.streams.size() > before)
      append_range(sweep.gaps, *gaps);
  }

  void addStream(const Run &run) {
    Stream stream{run.touches.front().access->object,
                  run.start,
                  run.step,
                  run.bytes,
                  Align(mostCopy),
                  run.newest};
    Places stored;
    std::set<int> alwaysStored;
    int newestUnstored = -1; // Of the places that are read before their iteration stores to them.
    for (const Touch &touch : run.touches) {
      stream.alignment = std::min(stream.alignment, getLoadStoreAlignment(touch.access->at));
      if (touch.isCertain)
        stream.certain.add(touch.place);
      if (touch.access->writes)
        stored.add(touch.place);
      else if (!alwaysStored.contains(touch.place))
        newestUnstored = std::max(newestUnstored, touch.place);
      if (touch.access->writes && touch.isCertain)
        alwaysStored.insert(touch.place);
    }
    stream.alignment = commonAlignment(stream.alignment, run.bytes);
    if (stream.certain.empty() || stream.alignment < leastCopy || run.bytes > mostCopy)
      return;
    stream.isWritten = !stored.empty();
    stream.isFetched = newestUnstored >= (alwaysStored.empty() ? 0 : *alwaysStored.rbegin());
    // What only a condition lets the loop read may never have been set.
    if (stream.isFetched && none_of(run.touches, [](const Touch &each) {
          return each.isCertain && each.access->reads;
        }))
      return;
    if (std::cmp_equal(alwaysStored.size(), stored.last - stored.first + 1))
      stream.deferred = stored;
    for (const Touch &touch : run.touches)
      sweep.slots[{touch.access->at, touch.counters}] = {sweep.streams.size(), touch.place};
    sweep.streams.push_back(std::move(stream));
  }

  Facts &facts;
  Assume assume;
  const CountedLoop &loop;
  MapVector<const Object *, std::vector<Touch>> byObject;
  std::int64_t size = 0;
  Sweep sweep;
};

} // namespace

std::optional<Sweep> findSweep(const Variant &variant, const CountedLoop &loop) {
  return SweepFinder(variant, loop).run();
}

} // namespace gangway
