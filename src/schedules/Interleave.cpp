#include "schedules/Interleave.h"

#include "analysis/WorkingSet.h"

#include <numeric>

using namespace llvm;

namespace gangway {
namespace {

/// Larger bodies have loads enough in flight, and no registers to spare.
constexpr size_t smallBodyAccesses = 12;
constexpr size_t smallBodyInstructions = 150;
/// On an H100, 2 slows a Jacobi sweep by 3% and 8 slows a 3-D stencil by 8%.
constexpr unsigned copiesOfSmallBody = 4;
/// A contraction keeps this many bytes of sums in registers.
constexpr std::uint64_t sumBytes = 128;
/// More loads than this in each step take so many registers that they must save as many again.
constexpr unsigned loadsOfStep = 8;
/// The most that a thread takes of one array of records.
constexpr std::int64_t recordBytes = 96;
/// Each distinct row becomes a parameter, and the emitter has none for larger kernels.
constexpr size_t stencilAccesses = 64;
/// Longer bodies need their registers: four points of one with 350 are 8% slower on an H100.
constexpr size_t stencilInstructions = 300;
/// That is not so of a filter, however long, which is done with an element in so many operations.
constexpr size_t operationsOfFilter = 3;
/// For twice as many points: the most elements in hand, and the most that are left of a hundred.
constexpr size_t longStencilElements = 100, longStencilPercent = 55;

std::vector<Instruction *> instructionsOf(const CountedLoop &loop) {
  std::vector<Instruction *> all;
  for (const Item &item : loop.body)
    append_range(all, item.instructions());
  return all;
}

bool isSmall(const Facts &facts, const CountedLoop &loop) {
  const std::vector<const Access *> accesses = facts.memory.in(loop);
  return instructionsOf(loop).size() <= smallBodyInstructions &&
         accesses.size() <= smallBodyAccesses &&
         all_of(accesses, [](const Access *access) { return access->bytes; });
}

bool canInterleave(Facts &facts, const Layout &layout, const CountedLoop &loop) {
  return !facts.nest.region.isStepped && layout.of(loop).collapsed.empty() &&
         !isShort(facts, loop) && none_of(facts.nest.loops, [&](const CountedLoop &each) {
           return loop.encloses(&each) && loop.defines(each.trips);
         });
}

void take(const CountedLoop &loop, unsigned copies, Layout &layout) {
  LoopLayout &placed = layout.loops[&loop];
  placed.copies = copies;
  placed.consecutive = placed.spread.back().axis != 0;
}

/// Whether neighbouring iterations of `loop` read the same elements as they go through `inner`.
bool isShared(const Access &access, const CountedLoop &loop, const CountedLoop &inner) {
  const std::optional<Polynomial> &offset = access.offset;
  return !access.writes && offset && !offset->coefficient(inner.counter).isZero() &&
         offset->allAtoms([&](Value *atom) {
           return atom != loop.counter && (!loop.defines(atom) || isa<PHINode>(atom));
         });
}

/// How far `access` moves in each iteration of `loop`, if it is a plain one that starts at a
/// constant place in a variable's data, or any with `isAligned`, and moves in no other way.
std::optional<std::int64_t> constantStepOf(const Access &access, const CountedLoop &loop,
                                           bool isAligned = false) {
  if (!access.offset || !access.object->capture || access.atomic ||
      !isa<LoadInst, StoreInst>(access.at) ||
      (!isAligned && !access.offset->without(loop.counter).asConstant()))
    return std::nullopt;
  return access.offset->coefficient(loop.counter).asConstant();
}

/// Gives a thread consecutive narrow elements, if each array that `loop` walks starts together.
bool pack(Facts &facts, const CountedLoop &loop, Layout &layout, bool isAligned = false) {
  const std::int64_t wideBytes = facts.nest.region.machine.gpu.wideBytes;
  std::vector<const Access *> wide;
  std::uint64_t widest = 0;
  for (const Access *access : facts.memory.in(loop)) {
    if (!access->offset || access->offset->coefficient(loop.counter).isZero())
      continue;
    if (constantStepOf(*access, loop, isAligned) != access->bytes ||
        !has_single_bit(access->bytes) || access->offset->constantTerm() % wideBytes != 0 ||
        !facts.nest.alwaysRuns(access->at->getParent()))
      return false;
    wide.push_back(access);
    widest = std::max(widest, access->bytes);
  }
  if (widest == 0 || std::cmp_greater(widest, wideBytes / copiesOfSmallBody))
    return false;
  layout.wide = std::move(wide);
  layout.loops[&loop].consecutive = true;
  // With only one array to walk, a second access keeps enough in flight: 7% of a histogram's time.
  layout.loops[&loop].copies =
      wideBytes / widest * (layout.wide.size() == 1 && !layout.wide[0]->writes ? 2 : 1);
  return true;
}

/// Whether another of `all` does the same as `access` to the element after it.
bool hasNeighbour(const Access &access, ArrayRef<const Access *> all) {
  return any_of(all, [&](const Access *other) {
    return other->object == access.object && other->writes == access.writes && other->offset &&
           access.offset && (*other->offset - *access.offset).asConstant() == access.bytes;
  });
}

/// Lets a thread move whole records, such as structures or triples, in wide accesses.
bool packRecords(Facts &facts, const CountedLoop &loop, Layout &layout) {
  const std::int64_t wideBytes = facts.nest.region.machine.gpu.wideBytes;
  const std::vector<const Access *> accesses = facts.memory.in(loop);
  std::vector<const Access *> wide;
  std::int64_t copies = 1;
  std::int64_t longest = 0;
  for (const Access *access : accesses) {
    const std::int64_t step = constantStepOf(*access, loop).value_or(0);
    if (step > 0)
      wide.push_back(access);
    if (std::cmp_greater(step, access->bytes) && std::cmp_less(access->bytes, wideBytes) &&
        hasNeighbour(*access, accesses)) {
      copies = std::max(copies, wideBytes / std::gcd(step, wideBytes));
      longest = std::max(longest, step);
    }
  }
  if (longest == 0 || copies > copiesOfSmallBody || longest * copies > recordBytes)
    return false;
  layout.wide = std::move(wide);
  layout.loops[&loop].consecutive = copies > 1;
  layout.loops[&loop].copies = copies > 1 ? copies : 2;
  return true;
}

/// Tiles in registers: each load of the inner loop serves several of the thread's sums.
void interleaveForReuse(Facts &facts, const Variant &variant, const CountedLoop &inner,
                        const Band &spread, Layout &layout) {
  std::uint64_t bytes = 0;
  for (const Carried &each : variant.of(inner).carried)
    bytes += each.phi->getDataLayout().getTypeAllocSize(each.phi->getType());
  const std::vector<const Access *> accesses = facts.memory.in(inner);
  Band sharing;
  for (const CountedLoop *loop : spread)
    if (canInterleave(facts, layout, *loop) &&
        any_of(accesses, [&](const Access *each) { return isShared(*each, *loop, inner); }))
      sharing.push_back(loop);
  const auto room = static_cast<unsigned>(bit_floor(sumBytes / std::max<std::uint64_t>(bytes, 8)));
  if (sharing.empty() || room < 2 || isShort(facts, inner))
    return;
  const unsigned fast = std::min(room, copiesOfSmallBody);
  const CountedLoop *second = sharing.size() > 1 ? sharing[sharing.size() - 2] : nullptr;
  const unsigned slow = second ? room / fast : 1;
  unsigned loads = 0;
  for (const Access *each : accesses)
    loads += (isShared(*each, *sharing.back(), inner) ? 1 : fast) *
             (second && isShared(*each, *second, inner) ? 1 : slow);
  if (loads > loadsOfStep && 2 * loads > accesses.size() * fast * slow)
    return;
  take(*sharing.back(), fast, layout);
  if (second) {
    take(*second, slow, layout);
    layout.mostLanes = facts.nest.region.machine.gpu.warpSize;
  }
}

/// Chooses the loop along which a stencil's neighbouring points share most of what they read.
const CountedLoop *interleaveStencil(Facts &facts, const CountedLoop &body, size_t size,
                                     const Band &spread, Layout &layout) {
  if (spread.size() < 2 || facts.memory.in(body).size() > stencilAccesses)
    return nullptr;
  const WorkingSet touched(facts, body);
  const size_t alone = touched.count(body, 1);
  if (size > stencilInstructions && writtenOutArithmetic(facts, body) > operationsOfFilter * alone)
    return nullptr;
  const CountedLoop *best = nullptr;
  size_t fewest = SIZE_MAX;
  for (const CountedLoop *loop : drop_end(spread))
    if (const size_t together = touched.count(*loop, pointsOfStencil);
        together < fewest && canInterleave(facts, layout, *loop)) {
      best = loop;
      fewest = together;
    }
  if (!best || !touched.isStencilAlong(*best))
    return nullptr;
  unsigned copies = pointsOfStencil;
  if (const size_t twice = touched.count(*best, 2 * copies);
      spread.size() == 2 && alone > smallBodyAccesses && twice <= longStencilElements &&
      100 * twice <= longStencilPercent * alone * 2 * copies)
    copies *= 2;
  take(*best, copies, layout);
  if (spread.size() == 3 && best == spread.front())
    layout.depthBytes = static_cast<std::int32_t>(touched.bytesAlong(*best, copies));
  return best;
}

/// Chooses a loop only to have more loads in flight.
const CountedLoop *interleaveStream(Facts &facts, const CountedLoop &body, const Band &spread,
                                    Layout &layout) {
  const CountedLoop &lanes = *spread.back();
  const CountedLoop *chosen = nullptr;
  for (const CountedLoop *loop : spread)
    if (canInterleave(facts, layout, *loop) && (!chosen || crosses(facts, *loop, lanes, body)))
      chosen = loop;
  if (!chosen)
    return nullptr;
  std::uint64_t widest = 1;
  for (const Access *access : facts.memory.in(body))
    widest = std::max(widest, access->atomic ? 1 : access->bytes);
  // Narrow elements need more loads to have as many bytes in flight.
  take(*chosen,
       copiesOfSmallBody *
           (spread.size() == 1 ? 4 / bit_floor(std::min<std::uint64_t>(widest, 4)) : 1),
       layout);
  // A warp spans several short rows, which had best be neighbours.
  if (isShort(facts, lanes) && !crosses(facts, *chosen, lanes, body))
    layout.loops[chosen].consecutive = false;
  return chosen;
}

} // namespace

void interleaveOnGrid(Facts &facts, const Variant &variant, const Band &band, const Band &spread,
                      Layout &layout) {
  const CountedLoop &innermost = *band.back();
  if (hasPrivateMemory(facts, *band.front()) ||
      any_of(facts.memory.in(innermost), [](const Access *access) { return !access->bytes; }))
    return;
  if (isSmall(facts, innermost) && innermost.children.size() == 1 &&
      innermost.children.front()->unconditional && innermost.children.front()->cycle->isInnermost())
    interleaveForReuse(facts, variant, *innermost.children.front(), spread, layout);
  const std::optional<size_t> size = writtenOutSize(facts, innermost);
  if (!size)
    return;
  // Several records to a thread then take 1.7 times as long on an H200, even in wide accesses.
  if (Layout packed;
      band.size() == 1 && isCostly(innermost) && packRecords(facts, innermost, packed))
    return;
  const bool small = *size <= smallBodyInstructions && isSmall(facts, innermost);
  if (band.size() == 1 && innermost.children.empty() && canInterleave(facts, layout, innermost) &&
      ((small && pack(facts, innermost, layout)) ||
       (*size <= 2 * smallBodyInstructions && packRecords(facts, innermost, layout))))
    return;
  const CountedLoop *chosen = interleaveStencil(facts, innermost, *size, spread, layout);
  if (!chosen && small)
    chosen = interleaveStream(facts, innermost, spread, layout);
  if (!chosen)
    return;
  // A volume's rows are short, and on an H100 wider blocks lose up to a tenth at their ends.
  if (spread.size() == 3)
    layout.mostLanes = 2 * facts.nest.region.machine.gpu.warpSize;
  const CountedLoop &lanes = *spread.back();
  LoopLayout &placed = layout.loops[&lanes];
  // Each lane reads a cache line of its own. On an H100, a whole warp of them is 30% slower for
  // floats. Half a warp that stores to parts of sectors is as bad. For doubles a quarter fills two
  // sectors, and is a tenth faster than half on an H200.
  if (crosses(facts, *chosen, lanes, innermost)) {
    const GpuModel &gpu = facts.nest.region.machine.gpu;
    const unsigned quarter = gpu.warpSize / 4;
    const bool fillsSectors =
        spread.size() == 2 && all_of(facts.memory.in(innermost), [&](const Access *access) {
          return access->bytes * quarter >= 2 * gpu.sectorBytes;
        });
    layout.mostLanes = fillsSectors ? quarter : 2 * quarter;
    placed.alignsEachRow = spread.size() == band.size() && isPlainBand(facts, band);
  }
  for (const Access *access : facts.memory.in(innermost))
    if (access->writes && access->offset && (&lanes == &innermost || placed.alignsEachRow) &&
        chosen != &lanes && access->loop == &innermost && has_single_bit(access->bytes) &&
        facts.host.sample(access->offset->coefficient(lanes.counter)) ==
            static_cast<std::int64_t>(access->bytes))
      placed.alignedTo = access;
}

bool packFromAlignedStarts(Facts &facts, const CountedLoop &loop, Layout &layout) {
  if (layout.of(loop).copies < 2 || !isSmall(facts, loop) || !pack(facts, loop, layout, true))
    return false;
  layout.loops[&loop].alignedTo = nullptr;
  return true;
}

void interleaveLine(Facts &facts, const Band &band, LoopLayout &line) {
  if (band.back()->cycle->isInnermost() && isSmall(facts, *band.back()) &&
      !hasPrivateMemory(facts, *band.front()) && !facts.nest.region.isStepped)
    line.copies = copiesOfSmallBody;
}

bool isCostly(const CountedLoop &loop) {
  const auto isLongFunction = [](const Instruction *each) {
    const auto *call = dyn_cast<CallInst>(each);
    StringRef name = call ? call->getCalledOperand()->getName() : "";
    name.consume_front("llvm.");
    name = name.take_until([](char letter) { return letter == '.'; });
    constexpr std::array functions{"sin", "cos", "tan", "asin", "acos", "atan",  "atan2",
                                   "exp", "log", "pow", "sinh", "cosh", "log10", "tanh"};
    return is_contained(functions, name) ||
           (name.consume_back("f") && is_contained(functions, name));
  };
  return count_if(instructionsOf(loop), isLongFunction) > 1;
}

void interleaveInGroup(Facts &facts, const CountedLoop &loop, LoopLayout &placed) {
  if (!loop.cycle->isInnermost() || isCostly(loop) || !isSmall(facts, loop) ||
      hasPrivateMemory(facts, loop))
    return;
  placed.repeatsAtEnd =
      none_of(instructionsOf(loop), [](const Instruction *each) { return hasEffect(*each); });
  if (placed.repeatsAtEnd || (facts.host.has(facts.host.tripsOf(loop)) && !isShort(facts, loop) &&
                              !facts.nest.region.isStepped))
    placed.copies = copiesOfSmallBody;
  // Over narrow elements, the tests for the end take longer than the loads.
  placed.hasFullRounds = placed.repeatsAtEnd && facts.host.has(facts.host.tripsOf(loop)) &&
                         all_of(facts.memory.in(loop),
                                [](const Access *access) { return access->bytes < sizeof(float); });
  if (placed.hasFullRounds)
    placed.copies *= 2;
}

} // namespace gangway
