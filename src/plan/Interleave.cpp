#include "plan/Interleave.h"

#include "abi/gangway_simt.h"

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

bool canInterleave(Facts &facts, const Schedule &schedule, const CountedLoop &loop) {
  return !facts.nest.region.isStepped && schedule.of(loop).fused.empty() && !isShort(facts, loop) &&
         none_of(facts.nest.loops, [&](const CountedLoop &each) {
           return loop.encloses(&each) && loop.defines(each.trips);
         });
}

/// Whether neighbouring iterations of `loop` read the same elements as they go through `inner`.
bool sharesLoads(const Facts &facts, const CountedLoop &loop, const CountedLoop &inner) {
  return any_of(facts.memory.in(inner), [&](const Access *access) {
    const std::optional<Polynomial> &offset = access->offset;
    return !access->writes && offset && !offset->coefficient(inner.counter).isZero() &&
           offset->allAtoms([&](Value *atom) {
             return atom != loop.counter && (!loop.defines(atom) || isa<PHINode>(atom));
           });
  });
}

/// How far `access` moves in each iteration of `loop`, if it is a plain one that starts at a
/// constant place in a variable's data and moves in no other way.
std::optional<std::int64_t> constantStepOf(const Access &access, const CountedLoop &loop) {
  if (!access.offset || !access.object->capture || access.atomic ||
      !isa<LoadInst, StoreInst>(access.at) || !access.offset->without(loop.counter).asConstant())
    return std::nullopt;
  return access.offset->coefficient(loop.counter).asConstant();
}

/// Gives a thread consecutive narrow elements, if each array that `loop` walks starts together.
bool pack(Facts &facts, const CountedLoop &loop, Schedule &schedule) {
  std::vector<const Access *> wide;
  std::uint64_t widest = 0;
  for (const Access *access : facts.memory.in(loop)) {
    if (!access->offset || access->offset->coefficient(loop.counter).isZero())
      continue;
    if (constantStepOf(*access, loop) != access->bytes || !has_single_bit(access->bytes) ||
        access->offset->constantTerm() % wideBytes != 0 ||
        !facts.nest.alwaysRuns(access->at->getParent()))
      return false;
    wide.push_back(access);
    widest = std::max(widest, access->bytes);
  }
  if (widest == 0 || widest > wideBytes / copiesOfSmallBody)
    return false;
  schedule.wide = std::move(wide);
  schedule.loops[&loop].packed = true;
  // With only one array to walk, a second access keeps enough in flight: 7% of a histogram's time.
  schedule.loops[&loop].copies =
      wideBytes / widest * (schedule.wide.size() == 1 && !schedule.wide[0]->writes ? 2 : 1);
  return true;
}

/// Tiles in registers: each load of the inner loop serves several of the thread's sums.
void interleaveForReuse(Facts &facts, const Variant &variant, const CountedLoop &inner,
                        const Band &spread, Schedule &schedule) {
  std::uint64_t bytes = 0;
  for (const Carried &each : variant.of(inner).carried)
    bytes += each.phi->getDataLayout().getTypeAllocSize(each.phi->getType());
  Band sharing;
  for (const CountedLoop *loop : spread)
    if (canInterleave(facts, schedule, *loop) && sharesLoads(facts, *loop, inner))
      sharing.push_back(loop);
  const auto room = static_cast<unsigned>(bit_floor(sumBytes / std::max<std::uint64_t>(bytes, 8)));
  if (sharing.empty() || room < 2 || isShort(facts, inner))
    return;
  const unsigned fast = std::min(room, copiesOfSmallBody);
  schedule.loops[sharing.back()].copies = fast;
  if (sharing.size() > 1) {
    schedule.loops[sharing[sharing.size() - 2]].copies = room / fast;
    schedule.mostLanes = GW_WARP_SIZE;
  }
}

} // namespace

void interleaveOnGrid(Facts &facts, const Variant &variant, const Band &band, const Band &spread,
                      Schedule &schedule) {
  const CountedLoop &innermost = *band.back();
  if (hasPrivateMemory(facts, *band.front()) || !isSmall(facts, innermost))
    return;
  if (innermost.children.size() == 1 && innermost.children.front()->unconditional &&
      innermost.children.front()->cycle->isInnermost())
    interleaveForReuse(facts, variant, *innermost.children.front(), spread, schedule);
  if (!innermost.cycle->isInnermost())
    return;
  const auto chosen = find_if(
      spread, [&](const CountedLoop *loop) { return canInterleave(facts, schedule, *loop); });
  if (chosen == spread.end() || (band.size() == 1 && pack(facts, innermost, schedule)))
    return;
  std::uint64_t widest = 1;
  for (const Access *access : facts.memory.in(innermost))
    widest = std::max(widest, access->atomic ? 1 : access->bytes);
  // Narrow elements need more loads to have as many bytes in flight.
  schedule.loops[*chosen].copies =
      copiesOfSmallBody *
      (spread.size() == 1 ? 4 / bit_floor(std::min<std::uint64_t>(widest, 4)) : 1);
  const CountedLoop &lanes = *spread.back();
  LoopSchedule &placed = schedule.loops[&lanes];
  // Each lane reads a cache line of its own. On an H100, a whole warp of them is 30% slower for
  // floats. Half a warp that stores to parts of sectors is as bad.
  if (crosses(facts, **chosen, lanes, innermost)) {
    schedule.mostLanes = GW_WARP_SIZE / 2;
    placed.alignsEachRow = spread.size() == band.size() && isPlainBand(facts, band);
  }
  for (const Access *access : facts.memory.in(innermost))
    if (access->writes && access->offset && (&lanes == &innermost || placed.alignsEachRow) &&
        *chosen != &lanes && has_single_bit(access->bytes) &&
        facts.host.sample(access->offset->coefficient(lanes.counter)) ==
            static_cast<std::int64_t>(access->bytes))
      placed.alignedTo = access;
}

void interleaveInTeam(Facts &facts, const CountedLoop &loop, LoopSchedule &placed) {
  if (loop.cycle->isInnermost() && isSmall(facts, loop) && !hasPrivateMemory(facts, loop) &&
      none_of(instructionsOf(loop), [](const Instruction *each) { return hasEffect(*each); })) {
    placed.copies = copiesOfSmallBody;
    placed.repeatsAtEnd = true;
  }
}

} // namespace gangway
