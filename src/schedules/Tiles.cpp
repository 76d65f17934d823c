#include "schedules/Tiles.h"

#include "host/Shape.h"
#include "schedules/Table.h"
#include <llvm/Support/FormatVariadic.h>

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gangway {
namespace {

/// The bytes of sums that a thread can keep in registers.
constexpr std::uint64_t sumBudget = 512;
/// Instructions in the inner loop, once it is copied for each of a thread's elements.
constexpr size_t mostCombining = 1536;
/// With this much to do for each wide load of shared memory, a thread need not use it twice.
constexpr size_t workHidingLoad = 12;

/// What the values of a band depend on.
class Sources {
public:
  enum : std::uint8_t { Row = 1, Column = 2, Inner = 4, Other = 8 };

  Sources(Facts &facts, const Variant &variant, const CountedLoop &top, const Tiling &tiling)
      : facts(facts), variant(variant), top(top), columns(*tiling.sides[1].loop),
        hasRows(tiling.hasRows()),
        known{{tiling.sides[1].loop->counter, Column}, {tiling.inner->counter, Inner}} {
    if (tiling.hasRows())
      known[tiling.sides[0].loop->counter] = Row;
  }

  /// `Other` is anything that a thread could not compute for another's iteration.
  unsigned of(Value *value) {
    if (const auto found = known.find(value); found != known.end())
      return found->second;
    if (!top.defines(value) || Nest::isCounter(value))
      return 0;
    auto *instruction = cast<Instruction>(value);
    if (isa<PHINode>(value) || !runsForSomeColumn(*instruction->getParent()) ||
        !facts.memory.isUnchanged(*instruction, &top, variant.assume))
      return Other;
    unsigned sources = 0;
    for (Value *operand : instruction->operand_values())
      sources |= of(operand);
    return known[value] = sources;
  }

private:
  /// Among all pairs, `if (i != j)` leaves out no `j` altogether.
  bool runsForSomeColumn(const BasicBlock &block) {
    if (facts.nest.alwaysRuns(&block))
      return true;
    const BasicBlock *before = block.getSinglePredecessor();
    if (hasRows || !before || !facts.nest.alwaysRuns(before) ||
        !isa<ICmpInst>(before->getTerminator()->getOperand(0)))
      return false;
    const Constraints guards = guardsOf(facts.nest, facts.polynomials, &block);
    return guards.nonzero.size() == 1 && guards.atLeastZero.empty() &&
           guards.nonzero[0].coefficient(columns.counter).asConstant().value_or(0) != 0 &&
           guards.nonzero[0].allAtoms(
               [&](Value *atom) { return Nest::isCounter(atom) || !top.defines(atom); });
  }

  Facts &facts;
  const Variant &variant;
  const CountedLoop &top, &columns;
  bool hasRows;
  DenseMap<const Value *, unsigned> known;
};

/// The first load in `inner` that `value` comes from, or null.
const Access *loadBehind(const Facts &facts, Value *value, const CountedLoop &inner) {
  if (!inner.defines(value) || isa<PHINode>(value))
    return nullptr;
  for (const Access *access : facts.memory.of(cast<Instruction>(value)))
    return access;
  for (Value *operand : cast<Instruction>(value)->operand_values())
    if (const Access *found = loadBehind(facts, operand, inner))
      return found;
  return nullptr;
}

void stage(Facts &facts, Value *value, const CountedLoop &inner, Tiling::Side &side) {
  const Access *load = loadBehind(facts, value, inner);
  if (!load || any_of(side.values, [&](const auto &staged) { return staged.value == value; }))
    return;
  const auto stepOf = [&](const CountedLoop &each) {
    const Polynomial step = load->offset.value_or(Polynomial()).coefficient(each.counter);
    return step.isZero() ? INT64_MAX : std::abs(facts.host.sample(step));
  };
  side.values.push_back(
      {cast<Instruction>(value), !side.loop || stepOf(inner) < stepOf(*side.loop)});
}

/// Stages the values of one side that the inner loop combines with anything else. Returns how many
/// instructions do that, or nothing if they use memory.
std::optional<size_t> findStaged(Facts &facts, Sources &sources, Tiling &tiling) {
  const CountedLoop &inner = *tiling.inner;
  const unsigned both = tiling.hasRows() ? Sources::Row | Sources::Column : Sources::Column;
  size_t combining = 0;
  for (const Item &item : inner.body)
    for (Instruction *each : item.instructions()) {
      const unsigned from = sources.of(each);
      if (hasEffect(*each))
        return std::nullopt;
      if (each->isTerminator() || (!(from & Sources::Other) && (from & both) != both))
        continue;
      const unsigned address = isa<LoadInst>(each) ? sources.of(each->getOperand(0)) : from;
      const bool isShared = !(address & Sources::Other) && (address & both) != both;
      if (each->mayReadFromMemory() && (address & (Sources::Inner | Sources::Other)) && !isShared)
        return std::nullopt;
      ++combining;
      for (Value *operand : each->operand_values())
        if (sources.of(operand) == ((both & Sources::Row) | Sources::Inner))
          stage(facts, operand, inner, tiling.sides[0]);
        else if (tiling.hasRows() && sources.of(operand) == (Sources::Column | Sources::Inner))
          stage(facts, operand, inner, tiling.sides[1]);
    }
  const bool sharesLoads =
      !tiling.sides[0].values.empty() && (!tiling.hasRows() || !tiling.sides[1].values.empty());
  return sharesLoads ? std::optional(combining) : std::nullopt;
}

/// Whether the inner loop only adds up products of doubles, one from each side.
bool isProduct(const Variant &variant, const Tiling &tiling) {
  const std::vector<Carried> &carried = variant.of(*tiling.inner).carried;
  if (carried.size() != 1 || !variant.of(*tiling.inner).parallel ||
      !carried[0].phi->getType()->isDoubleTy() ||
      any_of(tiling.sides, [](const Tiling::Side &side) { return side.values.size() != 1; }))
    return false;
  const auto left = m_Specific(tiling.sides[0].values[0].value);
  const auto right = m_Specific(tiling.sides[1].values[0].value);
  const auto sum = m_Specific(carried[0].phi);
  Value *next = tiling.inner->next(carried[0].phi);
  return match(next, m_c_FAdd(m_c_FMul(left, right), sum)) ||
         match(next, m_Intrinsic<Intrinsic::fmuladd>(left, right, sum)) ||
         match(next, m_Intrinsic<Intrinsic::fmuladd>(right, left, sum));
}

/// The sizes of tile that fit, the largest first.
std::vector<Tiling> chooseSizes(const GpuModel &gpu, Tiling tiling, size_t combining) {
  const auto bytesOf = [&](const Instruction *value) -> std::uint64_t {
    return value->getDataLayout().getTypeAllocSize(value->getType());
  };
  std::uint64_t sums = 0;
  for (const PHINode *phi : tiling.inner->carried())
    sums += bytesOf(phi);
  std::uint64_t widest = 4;
  std::uint64_t staged = 0;
  for (const Tiling::Side &side : tiling.sides)
    for (const auto &[value, alongInner] : side.values) {
      widest = std::max(widest, bytesOf(value));
      staged += bytesOf(value);
    }
  std::vector<Tiling> sizes;
  const auto addIfFits = [&] {
    std::uint64_t bytes = 0;
    for (const Tiling::Side &side : tiling.sides)
      for (const auto &[value, alongInner] : side.values)
        bytes += std::uint64_t{2} * tiling.depth * side.pitch() * bytesOf(value);
    const unsigned elements = tiling.sides[0].perThread * tiling.sides[1].perThread;
    if (bytes <= gpu.sharedBytes && elements * sums <= sumBudget &&
        elements * combining <= mostCombining)
      sizes.push_back(tiling);
  };
  auto &[rows, columns] = tiling.sides;
  if (!tiling.hasRows()) {
    tiling.depth = Tiling::threads;
    columns.perThread = combining * gpu.wideBytes >= workHidingLoad * staged ? 1 : 2;
    columns.size = columns.perThread * Tiling::threads;
    addIfFits();
  } else if (widest <= 8) {
    tiling.run = widest > 4 ? 2 : 4;
    tiling.depth = 8;
    for (const unsigned perThread : {8U, 4U}) {
      tiling.isFine = perThread == 4;
      rows.perThread = columns.perThread = perThread;
      rows.size = Tiling::threadRows * perThread;
      columns.size = Tiling::threads / Tiling::threadRows * perThread;
      addIfFits();
    }
  }
  return sizes;
}

Layout layoutOf(const Tiling &tiling) {
  Layout layout;
  for (const CountedLoop *loop : tiling.band)
    layout.loops[loop].spread = {{Dimension::Of::Block, 2}};
  for (const auto [axis, side] : enumerate(reverse(tiling.sides)))
    if (side.loop) {
      layout.loops[side.loop].spread.front().axis = axis;
      layout.loops[side.loop].copies = side.size;
    }
  layout.inGroups = true;
  layout.threadAxes = axisBit(0);
  layout.blockThreads = Tiling::threads;
  return layout;
}

class TileSchedule : public Schedule {
public:
  explicit TileSchedule(const Tiling &tiling) : Schedule(layoutOf(tiling)), tiling(tiling) {}

  [[nodiscard]] std::string name() const override { return tiling.isFine ? "tiled_fine" : "tiled"; }
  LaunchShape shape(ShapeBuilder &host) const override { return host.finish(); }
  void emit(const KernelJob &job) const override { emitTiles(job, tiling); }

  [[nodiscard]] std::vector<std::string> describe() const override {
    return {formatv("If {0}, the nest runs in tiles of {1}x{2} through shared memory{3}",
                    tiling.isFine ? "of middle size" : "large", tiling.sides[0].size,
                    tiling.sides[1].size, tiling.isProduct ? ", on tensor cores" : "")};
  }

  Value *suits(ShapeBuilder &host) const override {
    IRBuilderBase &builder = host.builder;
    Value *suits = host.isAtLeast(host.trips(*tiling.inner), std::int64_t{2} * tiling.depth);
    Value *tiles = host.number(1);
    for (const CountedLoop *loop : tiling.band) {
      const unsigned size = layout.of(*loop).copies;
      suits = builder.CreateAnd(suits, host.isAtLeast(host.trips(*loop), size / 2));
      tiles = builder.CreateMul(host.divideUp(host.trips(*loop), host.number(size)), tiles);
    }
    return builder.CreateAnd(suits, host.isAtLeast(tiles, fewestTiles(host.gpu)));
  }

private:
  /// With fewer tiles, too many multiprocessors would be idle, and smaller blocks do better.
  [[nodiscard]] std::int64_t fewestTiles(const GpuModel &gpu) const {
    const std::int64_t nearlyAll = gpu.multiprocessors * 10 / 11;
    if (tiling.isFine)
      return nearlyAll / 5;
    // Without tensor cores, a multiprocessor needs two blocks of large tiles to stay busy.
    return tiling.hasRows() && !tiling.isProduct ? 2 * nearlyAll : nearlyAll;
  }

  Tiling tiling;
};

Schedules scheduleWith(Facts &facts, const Variant &variant, Tiling tiling) {
  Sources sources(facts, variant, *tiling.band.front(), tiling);
  const std::optional<size_t> combining = findStaged(facts, sources, tiling);
  if (!combining)
    return {};
  tiling.isProduct = isProduct(variant, tiling);
  Schedules found;
  for (const Tiling &sized : chooseSizes(facts.nest.region.machine.gpu, tiling, *combining))
    found.push_back(std::make_unique<TileSchedule>(sized));
  return found;
}

Schedules findTilings(const Variant &variant, const KernelPlan &kernel) {
  if (!kernel.shared)
    return {};
  Facts &facts = *variant.facts;
  const Band band = bandFrom(facts, variant, *kernel.shared);
  const CountedLoop *inner = soleInnerLoop(facts, variant, *band.back());
  if (!inner || band.size() > 3 || !inner->cycle->isInnermost() || inner->carried().empty() ||
      isShort(facts, *inner) || !facts.host.has(facts.host.tripsOf(*inner)) ||
      !isPlainBand(facts, band))
    return {};
  const auto attempt = [&](const CountedLoop *rows, const CountedLoop *columns) {
    return scheduleWith(facts, variant,
                        {.sides = {{{rows}, {columns}}}, .band = band, .inner = inner});
  };
  if (band.size() == 1)
    return attempt(nullptr, band.front());
  // The columns are what walks memory best outside the inner loop: usually a store.
  const auto cost = [&](const CountedLoop *loop) {
    return scatterOf(facts, *loop, *band.back()) - scatterOf(facts, *loop, *inner);
  };
  Band loops = band;
  erase_if(loops, [&](const CountedLoop *loop) { return isShort(facts, *loop); });
  sort(loops, [&](auto *a, auto *b) {
    return cost(a) != cost(b) ? cost(a) < cost(b) : a != b && b->encloses(a);
  });
  for (const CountedLoop *columns : loops)
    for (const CountedLoop *rows : loops)
      if (rows != columns)
        if (Schedules found = attempt(rows, columns); !found.empty())
          return found;
  return {};
}

} // namespace

const ScheduleKind schedules::tiles{.isSpecial = true, .match = findTilings};

} // namespace gangway
