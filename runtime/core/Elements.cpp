#include "runtime/core/Elements.h"

#include <cstdint>
#include <numeric>
#include <utility>

namespace gangway::runtime {
namespace {

/// The rows [top, bottom) and the columns [left, right) of a Grid.
struct Box {
  std::int64_t top, bottom, left, right;

  [[nodiscard]] bool empty() const { return top >= bottom || left >= right; }
};

void append(std::vector<Box> &boxes, std::initializer_list<Box> more) {
  for (const Box &box : more)
    if (!box.empty())
      boxes.push_back(box);
}

/// Memory seen as rows of `pitch` bytes, in which Runs of that pitch are one or two rectangles.
struct Grid {
  char *origin;
  std::int64_t pitch;

  [[nodiscard]] std::pair<std::int64_t, std::int64_t> placeOf(const char *byte) const {
    const std::int64_t column = (((byte - origin) % pitch) + pitch) % pitch;
    return {(byte - origin - column) / pitch, column};
  }

  void addBoxes(const Runs &runs, std::vector<Box> &boxes) const {
    const auto [top, left] = placeOf(runs.begin);
    const auto step = static_cast<std::size_t>(pitch);
    if (runs.rows == 1) {
      const auto [last, right] = placeOf(runs.begin + runs.width);
      if (last == top)
        append(boxes, {{top, top + 1, left, right}});
      else
        append(
            boxes,
            {{top, top + 1, left, pitch}, {top + 1, last, 0, pitch}, {last, last + 1, 0, right}});
    } else if (runs.pitch == step) {
      const std::int64_t bottom = top + static_cast<std::int64_t>(runs.rows);
      const std::int64_t right = left + static_cast<std::int64_t>(runs.width);
      append(boxes, {{top, bottom, left, std::min(right, pitch)},
                     {top + 1, bottom + 1, 0, right - pitch}});
    } else {
      // Every so many of its rows are a pitch of the grid apart. Otherwise each goes by itself.
      const std::size_t period =
          step % runs.pitch == 0 ? std::min(step / runs.pitch, runs.rows) : runs.rows;
      for (std::size_t row = 0; row < period; ++row)
        addBoxes({runs.begin + (row * runs.pitch), runs.width,
                  (runs.rows - row + period - 1) / period, step},
                 boxes);
    }
  }

  [[nodiscard]] Runs runsOf(const Box &box) const {
    const Runs runs{
        origin + (box.top * pitch) + box.left, static_cast<std::size_t>(box.right - box.left),
        static_cast<std::size_t>(box.bottom - box.top), static_cast<std::size_t>(pitch)};
    return runs.rows == 1 || runs.width == runs.pitch ? Runs::of(runs.span()) : runs;
  }
};

/// The rows of `runs` that have a byte in `bytes`, which overlaps their span. There may be none.
Runs rowsIn(const Runs &runs, Span bytes) {
  const char *firstEnd = runs.begin + runs.width;
  const std::size_t first =
      bytes.begin < firstEnd ? 0 : ((bytes.begin - firstEnd) / runs.pitch) + 1;
  const std::size_t end = std::min(runs.rows, ((bytes.end - 1 - runs.begin) / runs.pitch) + 1);
  return {runs.begin + (first * runs.pitch), runs.width, end - std::min(first, end), runs.pitch};
}

/// The grid in which the two make the fewest boxes.
Grid gridFor(const Runs &runs, const Runs &cutter) {
  std::size_t pitch = runs.rows == 1 && cutter.rows > 1 ? cutter.pitch : runs.pitch;
  if (runs.rows > 1 && cutter.rows > 1) {
    const std::size_t common = std::gcd(runs.pitch, cutter.pitch);
    if ((runs.pitch + cutter.pitch) / common < cutter.rows)
      pitch *= cutter.pitch / common;
  }
  return {runs.begin, static_cast<std::int64_t>(pitch)};
}

/// Appends each byte of `runs` to `inside` if `whole` has it too, and otherwise to `outside`.
void cut(const Runs &runs, const Runs &whole, std::vector<Runs> &inside,
         std::vector<Runs> &outside) {
  const Runs cutter = whole.span().overlaps(runs.span()) ? rowsIn(whole, runs.span()) : Runs{};
  if (cutter.rows == 0 || (cutter.rows == 1 && cutter.span().contains(runs.span()))) {
    (cutter.rows == 0 ? outside : inside).push_back(runs);
    return;
  }
  const Grid grid = gridFor(runs, cutter);
  std::vector<Box> left;
  std::vector<Box> holes;
  grid.addBoxes(runs, left);
  grid.addBoxes(cutter, holes);
  const std::size_t before = inside.size();
  for (const Box &hole : holes) {
    for (const Box &box : std::exchange(left, {})) {
      const Box common{std::max(box.top, hole.top), std::min(box.bottom, hole.bottom),
                       std::max(box.left, hole.left), std::min(box.right, hole.right)};
      if (common.empty()) {
        left.push_back(box);
        continue;
      }
      inside.push_back(grid.runsOf(common));
      append(left, {{box.top, common.top, box.left, box.right},
                    {common.top, common.bottom, box.left, common.left},
                    {common.top, common.bottom, common.right, box.right},
                    {common.bottom, box.bottom, box.left, box.right}});
    }
  }
  if (inside.size() == before)
    outside.push_back(runs);
  else
    for (const Box &box : left)
      outside.push_back(grid.runsOf(box));
}

} // namespace

Elements::Elements(std::vector<Runs> runs) : all(std::move(runs)) {
  std::ranges::sort(all, {}, &Runs::begin);
  for (const Runs &each : all) {
    hull = hull.empty() ? each.span() : hull.joinedWith(each.span());
    longest = std::max(longest, each.span().bytes());
  }
}

std::span<const Runs> Elements::near(Span bytes) const {
  return {std::ranges::partition_point(
              all, [&](const Runs &each) { return each.begin + longest <= bytes.begin; }),
          std::ranges::lower_bound(all, bytes.end, {}, &Runs::begin)};
}

bool Elements::contains(const char *byte) const {
  char *begin = const_cast<char *>(byte);
  return std::ranges::any_of(near({begin, begin + 1}), [&](const Runs &each) {
    return each.span().contains(byte) && (byte - each.begin) % each.pitch < each.width;
  });
}

bool Elements::contains(const Elements &other) const {
  if (*this == other)
    return true;
  if (!hull.contains(other.hull))
    return false;
  Elements rest = other;
  rest.remove(*this);
  return rest.empty();
}

bool Elements::overlaps(const Elements &other) const {
  std::vector<Runs> inside;
  std::vector<Runs> outside;
  for (const Runs &each : all) {
    for (const Runs &cutter : other.near(each.span())) {
      cut(each, cutter, inside, outside);
      if (!inside.empty())
        return true;
      outside.clear();
    }
  }
  return false;
}

void Elements::take(const Elements &other, std::vector<Runs> &taken) {
  std::vector<Runs> kept;
  for (const Runs &each : all) {
    std::vector<Runs> open{each};
    // The cutters come in order, so what ends before one of them is done with.
    for (const Runs &cutter : other.near(each.span()))
      for (const Runs &piece : std::exchange(open, {}))
        cut(piece, cutter, taken, piece.span().end <= cutter.begin ? kept : open);
    kept.insert(kept.end(), open.begin(), open.end());
  }
  *this = Elements(std::move(kept));
}

void Elements::remove(const Elements &other) {
  std::vector<Runs> taken;
  take(other, taken);
}

} // namespace gangway::runtime
