// The sizes of tiles, and the host's choice among them.
#include "schedules/Tiles.h"

#include "host/Shape.h"
#include "schedules/Table.h"
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

/// The bytes of sums that a thread can keep in registers.
constexpr std::uint64_t sumBudget = 512;
/// Instructions in the inner loop, once it is copied for each of a thread's elements.
constexpr size_t mostCombining = 1536;
/// With this much to do for each wide load of shared memory, a thread need not use it twice.
constexpr size_t workHidingLoad = 12;

/// With fewer steps than this, a block spends most of its time starting and ending.
constexpr std::int64_t shortSum = 64;
/// A block that shares a sum with others takes at least so many of its steps.
constexpr std::int64_t shortestPart = 256;

struct Size {
  StringLiteral name, when;
  unsigned rows, columns, depth;
  unsigned resident; ///< See Tiling::resident.
  bool canSplit;
};
constexpr std::array<Size, 3> sizes{{{"tiled", "large", 128, 64, 8, 2, false},
                                     {"tiled_fine", "of middle size", 64, 64, 8, 3, false},
                                     {"tiled_small", "small or thin", 32, 32, 16, 5, true}}};

struct Sized {
  Size size;
  Tiling tiling;
};

bool fits(const GpuModel &gpu, const Tiling &tiling) {
  std::uint64_t buffer = 0;
  for (const Tiling::Side &side : tiling.sides)
    for (const Tiling::Staged &staged : side.values)
      buffer += std::uint64_t{tiling.bufferLength(side, staged)} * staged.bytes();
  return tiling.buffers * buffer <= gpu.sharedBytes &&
         std::uint64_t{tiling.elements()} * tiling.sumBytes() <= sumBudget &&
         tiling.elements() * tiling.combining <= mostCombining;
}

std::vector<Sized> sizesOfPairs(const GpuModel &gpu, Tiling tiling) {
  std::uint64_t staged = 0;
  for (const Tiling::Staged &each : tiling.sides[0].values)
    staged += each.bytes();
  Tiling::Side &columns = tiling.sides[1];
  tiling.depth = Tiling::threads;
  columns.perThread = tiling.combining * gpu.wideBytes >= workHidingLoad * staged ? 1 : 2;
  columns.size = columns.perThread * Tiling::threads;
  return fits(gpu, tiling) ? std::vector<Sized>{{sizes[0], tiling}} : std::vector<Sized>();
}

/// The sizes of tile that fit, the largest first.
std::vector<Sized> sizesOf(const GpuModel &gpu, const Tiling &matched) {
  if (!matched.hasRows())
    return sizesOfPairs(gpu, matched);
  unsigned widest = 4;
  bool hasCopies = false;
  for (const Tiling::Side &side : matched.sides)
    for (const Tiling::Staged &staged : side.values) {
      widest = std::max(widest, staged.bytes());
      hasCopies |= staged.copied != nullptr;
    }
  std::vector<Sized> found;
  for (const Size &size : sizes) {
    Tiling tiling = matched;
    auto &[rows, columns] = tiling.sides;
    rows.size = size.rows;
    rows.perThread = size.rows / Tiling::threadRows;
    columns.size = size.columns;
    columns.perThread = size.columns / (Tiling::threads / Tiling::threadRows);
    if (widest > 8 || any_of(tiling.sides, [&](const Tiling::Side &side) {
          return &size != &sizes.back() &&
                 side.extent.asConstant().value_or(side.size) <= side.size / 2;
        }))
      continue;
    // The tensor cores fix which of a warp's sums each lane has.
    rows.run = tiling.isProduct() ? 1 : std::min<unsigned>(gpu.wideBytes / widest, rows.perThread);
    columns.run = tiling.isProduct() ? 2 : gpu.wideBytes / widest;
    tiling.depth = size.depth;
    tiling.resident = size.resident;
    tiling.canSplit &= size.canSplit;
    tiling.buffers = hasCopies ? 3 : 2;
    if (!fits(gpu, tiling))
      tiling.buffers = 2;
    if (!fits(gpu, tiling))
      tiling.depth = Tiling::multipliedSteps;
    if (fits(gpu, tiling))
      found.push_back({size, tiling});
  }
  return found;
}

Layout layoutOf(const Tiling &tiling) {
  Layout layout;
  for (const auto [axis, side] : enumerate(reverse(tiling.sides)))
    if (side.loop) {
      layout.loops[side.loop].spread = {{Dimension::Of::Block, static_cast<unsigned>(axis)}};
      layout.loops[side.loop].copies = side.size;
    }
  if (!tiling.batch.empty()) {
    layout.loops[tiling.batch.front()].spread = {{Dimension::Of::Block, 2}};
    for (const CountedLoop *loop : drop_begin(tiling.batch))
      layout.collapse(*tiling.batch.front(), *loop);
  } else if (tiling.canSplit) {
    layout.loops[tiling.inner].spread = {{Dimension::Of::Block, 2}};
  }
  layout.inGroups = true;
  layout.threadAxes = axisBit(0);
  layout.blockThreads = Tiling::threads;
  return layout;
}

/// What one size of tile would make of a run's trip counts.
class Estimate {
public:
  Estimate(ShapeBuilder &host, const Sized &sized)
      : host(host), builder(host.builder), tiling(sized.tiling), steps(host.trips(*tiling.inner)),
        tiles(countTiles(tiling.triangle.has_value())), parts(host.number(1)) {
    if (!tiling.canSplit)
      return;
    Value *wanted = host.forEachMultiprocessor(tiling.resident);
    // Blocks outside a triangle have a share of the workspace too.
    Value *sharing = host.max(tiles, builder.CreateLShr(countTiles(false), 1));
    parts = host.max(host.min(builder.CreateUDiv(wanted, host.max(sharing, parts)),
                              builder.CreateUDiv(steps, host.number(shortestPart))),
                     parts);
  }

  /// Whether tiles do better than a thread for each element.
  Value *isWorthwhile() {
    Value *isEnough = host.isAtLeast(
        steps, tiling.hasRows() ? std::int64_t{2} * Tiling::multipliedSteps : 2 * tiling.depth);
    Value *isSplit = host.isAtLeast(parts, 2);
    for (const Tiling::Side &side : tiling.sides)
      if (side.loop) {
        // The longer the sums, the more of a tile may be wasted.
        Value *least = builder.CreateSelect(isSplit, host.number(side.size / 4),
                                            builder.CreateSelect(host.isAtLeast(steps, shortSum),
                                                                 host.number(side.size / 2),
                                                                 host.number(side.size * 3 / 4)));
        isEnough =
            builder.CreateAnd(isEnough, builder.CreateICmpSGE(host.trips(*side.loop), least));
      }
    Value *fewest =
        builder.CreateUDiv(host.forEachMultiprocessor(tiling.hasRows() ? 11 : 30), host.number(33));
    return builder.CreateAnd(isEnough,
                             builder.CreateICmpSGE(builder.CreateMul(tiles, parts), fewest));
  }

  /// Of the busiest multiprocessor, in no particular unit.
  Value *time() {
    // A value that is staged costs as much as this many that are combined.
    constexpr std::int64_t stagingCost = 32;
    const auto &[rows, columns] = tiling.sides;
    const std::int64_t ofStep =
        (std::int64_t{rows.size} * columns.size) + (stagingCost * (rows.size + columns.size));
    Value *blocks = host.divideUp(builder.CreateMul(tiles, parts), host.forEachMultiprocessor(1));
    // The last block has no other to hide its waits, and takes half as long again.
    Value *halves = builder.CreateAdd(builder.CreateShl(blocks, 1), host.number(1));
    return builder.CreateMul(builder.CreateMul(halves, host.number(ofStep)),
                             host.divideUp(steps, parts));
  }

  ShapeBuilder &host;
  IRBuilderBase &builder;
  const Tiling &tiling;
  Value *steps;
  Value *tiles; ///< Those that have work; an estimate for a triangle.
  Value *parts; ///< The blocks that share each.

private:
  Value *countTiles(bool inTriangle) {
    const auto &[rows, columns] = tiling.sides;
    Value *height = rows.loop ? host.trips(*rows.loop) : host.number(1);
    Value *width = host.trips(*columns.loop);
    if (inTriangle) {
      height = host.min(height, width);
      Value *lost = host.max(builder.CreateSub(height, host.number(rows.size)), host.number(0));
      width = builder.CreateSub(width, builder.CreateLShr(lost, 1));
    }
    Value *count = builder.CreateMul(host.divideUp(height, host.number(rows.size)),
                                     host.divideUp(width, host.number(columns.size)));
    for (const CountedLoop *loop : tiling.batch)
      count = builder.CreateMul(count, host.trips(*loop));
    return count;
  }
};

class TileSchedule : public Schedule {
public:
  /// It takes the first of `choices`, if none of the others would be faster.
  explicit TileSchedule(ArrayRef<Sized> choices)
      : Schedule(layoutOf(choices.front().tiling)), own(choices.front()),
        smaller(choices.drop_front()) {}

  [[nodiscard]] std::string name() const override { return own.size.name.str(); }
  void emit(const KernelJob &job) const override { emitTiles(job, own.tiling); }

  [[nodiscard]] std::vector<std::string> describe() const override {
    const Tiling &tiling = own.tiling;
    return {formatv("If {0}, the {1} runs in tiles of {2}x{3} through shared memory{4}{5}",
                    own.size.when, tiling.triangle ? "triangle" : "nest", tiling.sides[0].size,
                    tiling.sides[1].size, tiling.isProduct() ? ", on tensor cores" : "",
                    tiling.canSplit ? "; gangs may share its sums" : "")};
  }

  Value *suits(ShapeBuilder &host) const override {
    IRBuilderBase &builder = host.builder;
    Estimate estimate(host, own);
    Value *suits = estimate.isWorthwhile();
    for (const Sized &each : smaller) {
      Estimate other(host, each);
      Value *isBetter = builder.CreateAnd(other.isWorthwhile(),
                                          builder.CreateICmpULT(other.time(), estimate.time()));
      suits = builder.CreateAnd(suits, builder.CreateNot(isBetter));
    }
    return suits;
  }

  LaunchShape shape(ShapeBuilder &host) const override {
    LaunchShape shape = host.finish();
    const Tiling &tiling = own.tiling;
    if (!tiling.canSplit)
      return shape;
    IRBuilderBase &builder = host.builder;
    Value *parts = Estimate(host, own).parts;
    const auto ifSplit = [&](Value *value) {
      return builder.CreateSelect(host.isAtLeast(parts, 2), value, host.number(0));
    };
    // Blocks that share a sum take one tile each.
    for (const auto [axis, side] : enumerate(reverse(tiling.sides)))
      shape.gangs.at(axis) = ifSplit(host.divideUp(host.trips(*side.loop), host.number(side.size)));
    shape.gangs[2] = shape.work[2] = parts;
    shape.partialBytes = ifSplit(host.number(tiling.partialBytes()));
    return shape;
  }

private:
  Sized own;
  std::vector<Sized> smaller;
};

Schedules findTilings(const Variant &variant, const KernelPlan &kernel) {
  std::optional<Tiling> tiling = matchTiles(variant, kernel);
  if (!tiling)
    return {};
  const std::optional<std::int64_t> steps =
      variant.facts->host.tripsOf(*tiling->inner).asConstant();
  tiling->canSplit &= !steps || *steps >= 2 * shortestPart;
  const std::vector<Sized> choices = sizesOf(variant.facts->nest.region.machine.gpu, *tiling);
  Schedules found;
  for (size_t first = 0; first < choices.size(); ++first)
    found.push_back(std::make_unique<TileSchedule>(ArrayRef(choices).drop_front(first)));
  return found;
}

} // namespace

unsigned Tiling::sumBytes() const {
  unsigned bytes = 0;
  for (const PHINode *phi : inner->carried())
    bytes += phi->getDataLayout().getTypeAllocSize(phi->getType());
  return bytes;
}

const ScheduleKind schedules::tiles{.isSpecial = true, .match = findTilings};

} // namespace gangway
