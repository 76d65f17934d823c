// The body of gw_may_be_solved, which the compiler and the runtime share.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace gangway {

/// An equation between addresses is taken apart from its largest stride down, which leaves few
/// choices at each step. What remains has small factors, and loses one unknown at a time by
/// Fourier-Motzkin elimination. A row that would overflow is dropped, and a long search is given
/// up, so every doubt ends in "maybe".
class LinearSolver {
public:
  static bool mayBeSolved(std::span<const std::int64_t> entries, size_t unknowns, size_t nonzero) {
    Rows rows;
    for (; !entries.empty(); entries = entries.subspan(unknowns + 1))
      rows.emplace_back(entries.begin(), entries.begin() + std::ptrdiff_t(unknowns + 1));
    return LinearSolver(unknowns).trySigns(rows, nonzero);
  }

private:
  __extension__ using Wide = __int128;
  using Row = std::vector<std::int64_t>;
  using Rows = std::vector<Row>;
  struct Range {
    std::optional<Wide> low, high;
  };
  /// A row that is at least 0 and at most `width`.
  struct Slab {
    Row row;
    Wide width;
  };
  static constexpr Wide largest = Wide{1} << 62;
  static constexpr size_t mostRows = 256;
  static constexpr int mostChoices = 8;

  explicit LinearSolver(size_t unknowns) : unknowns(unknowns) {}

  static Wide floorDivide(Wide value, Wide by) {
    return (value / by) - (value % by != 0 && (value < 0) != (by < 0) ? 1 : 0);
  }
  static std::int64_t nearest(std::int64_t value, std::int64_t by) {
    return static_cast<std::int64_t>(floorDivide((2 * Wide{value}) + by, 2 * Wide{by}));
  }
  /// Empty if it overflows.
  static Row combine(const Row &first, Wide times, const Row &second, Wide secondTimes) {
    Row sum(first.size());
    for (size_t column = 0; column < sum.size(); ++column) {
      const Wide entry = (first[column] * times) + (second[column] * secondTimes);
      if (entry >= largest || entry <= -largest)
        return {};
      sum[column] = static_cast<std::int64_t>(entry);
    }
    return sum;
  }
  /// Puts the sum `value` in the place of the unknown `column`.
  static void substitute(Rows &rows, size_t column, Row value) {
    --value[column];
    for (Row &row : rows)
      if (row[column] != 0)
        row = combine(row, 1, value, row[column]);
    std::erase(rows, Row());
  }

  bool trySigns(Rows rows, size_t nonzero) {
    if (nonzero == 0) {
      for (Row &row : rows)
        row = row.empty() ? row : combine(row, 1, row, 0);
      std::erase(rows, Row());
      return search(std::move(rows));
    }
    const Row sum = rows[nonzero - 1];
    Row one(sum.size());
    one.back() = 1;
    return std::ranges::any_of(std::array{1, -1}, [&](int sign) {
      rows[nonzero - 1] = combine(sum, sign, one, -1);
      return trySigns(rows, nonzero - 1);
    });
  }

  /// Divides out common factors and keeps the tightest of parallel rows. False on a contradiction.
  bool tighten(Rows &rows, std::vector<Slab> &slabs) const {
    std::map<Row, std::int64_t> constants;
    for (Row &row : rows) {
      const std::int64_t constant = row.back();
      row.pop_back();
      const std::int64_t common =
          std::accumulate(row.begin(), row.end(), std::int64_t{0}, std::gcd<long, long>);
      if (common == 0 && constant < 0)
        return false;
      if (common == 0)
        continue;
      std::ranges::for_each(row, [&](std::int64_t &factor) { factor /= common; });
      const auto rounded = static_cast<std::int64_t>(floorDivide(constant, common));
      std::int64_t &kept = constants.try_emplace(std::move(row), rounded).first->second;
      kept = std::min(kept, rounded);
    }
    rows.clear();
    for (const auto &[factors, constant] : constants) {
      rows.emplace_back(factors).push_back(constant);
      const auto opposite = constants.find(combine(factors, -1, factors, 0));
      if (opposite != constants.end() && opposite->first < factors)
        slabs.push_back({rows.back(), Wide{constant} + opposite->second});
    }
    return std::ranges::all_of(slabs, [](const Slab &slab) { return slab.width >= 0; });
  }

  /// The greatest value of `row`, leaving out the unknown `skipped`.
  std::optional<Wide> greatest(const Row &row, const std::vector<Range> &ranges,
                               size_t skipped) const {
    Wide sum = row.back();
    for (size_t column = 0; column < unknowns; ++column) {
      if (row[column] == 0 || column == skipped)
        continue;
      const std::optional<Wide> end = row[column] > 0 ? ranges[column].high : ranges[column].low;
      if (!end || __builtin_add_overflow(sum, *end * row[column], &sum))
        return std::nullopt;
    }
    return sum;
  }

  [[nodiscard]] std::vector<Range> rangesOf(const Rows &rows) const {
    std::vector<Range> ranges(unknowns);
    for (size_t round = 0; round < unknowns; ++round)
      for (const Row &row : rows)
        for (size_t column = 0; column < unknowns; ++column) {
          const auto rest = row[column] ? greatest(row, ranges, column) : std::nullopt;
          const Wide end = rest ? floorDivide(*rest, std::abs(row[column])) : largest;
          if (end >= largest || end <= -largest)
            continue;
          Range &range = ranges[column];
          if (row[column] > 0)
            range.low = std::max(range.low.value_or(-end), -end);
          else
            range.high = std::min(range.high.value_or(end), end);
        }
    return ranges;
  }

  /// Tries each multiple of the slab's largest factor that its smaller ones can make up for.
  std::optional<bool> split(const Rows &rows, const Slab &slab) {
    const auto magnitude = [](std::int64_t factor) { return std::abs(factor); };
    const size_t top =
        std::ranges::max_element(std::span(slab.row).first(unknowns), {}, magnitude) -
        std::span(slab.row).begin();
    const std::int64_t stride = std::abs(slab.row[top]);
    if (stride == 1)
      return std::nullopt;
    Row multiple(unknowns + 1);
    for (size_t column = 0; column < unknowns; ++column)
      multiple[column] = nearest(slab.row[column], stride);
    const Row rest = combine(slab.row, 1, multiple, -stride);
    const std::vector<Range> ranges = rangesOf(rows);
    const std::optional<Wide> most = greatest(rest, ranges, top);
    const std::optional<Wide> lessLeast = greatest(combine(rest, -1, rest, 0), ranges, top);
    if (!most || !lessLeast)
      return std::nullopt;
    const Wide first = -floorDivide(*most, stride);
    const Wide last = floorDivide(slab.width + *lessLeast, stride);
    if (last - first >= mostChoices || first <= -largest || last >= largest)
      return std::nullopt;
    for (Wide choice = first; choice <= last; ++choice) {
      multiple.back() = static_cast<std::int64_t>(-choice);
      Rows fixed = rows;
      useEquation(fixed, multiple);
      if (search(std::move(fixed)))
        return true;
    }
    return false;
  }

  /// Removes an unknown by `equation`, whose factors have no common divisor. Euclid's algorithm
  /// changes the unknowns until one of them has the factor 1.
  void useEquation(Rows &rows, Row equation) const {
    for (;;) {
      size_t pivot = unknowns;
      for (size_t column = 0; column < unknowns; ++column)
        if (equation[column] != 0 &&
            (pivot == unknowns || std::abs(equation[column]) < std::abs(equation[pivot])))
          pivot = column;
      const std::int64_t factor = equation[pivot];
      Row value(unknowns + 1);
      for (size_t column = 0; column <= unknowns; ++column)
        if (column != pivot) {
          value[column] = -nearest(equation[column], factor);
          equation[column] += value[column] * factor;
        }
      value[pivot] = std::abs(factor) == 1 ? 0 : 1;
      substitute(rows, pivot, value);
      if (std::abs(factor) == 1)
        return;
    }
  }

  /// Removes the unknown that costs least: one with factors of 1 loses no knowledge.
  void eliminate(Rows &rows) const {
    std::optional<std::tuple<bool, size_t, size_t>> best;
    for (size_t column = 0; column < unknowns; ++column) {
      std::array<size_t, 2> counts{};
      std::array<bool, 2> wide{};
      for (const Row &row : rows) {
        counts.at(row[column] > 0) += row[column] != 0;
        wide.at(row[column] > 0) |= std::abs(row[column]) > 1;
      }
      const std::tuple cost(wide[0] && wide[1], counts[0] * counts[1], column);
      if (counts[0] + counts[1] > 0)
        best = std::min(best.value_or(cost), cost);
    }
    const size_t column = best ? std::get<2>(*best) : 0;
    Rows rest;
    for (const Row &row : rows) {
      if (row[column] == 0)
        rest.push_back(row);
      for (const Row &other : rows)
        if (row[column] > 0 && other[column] < 0)
          rest.push_back(combine(row, -other[column], other, row[column]));
    }
    std::erase(rest, Row());
    rows = std::move(rest);
  }

  bool search(Rows rows) {
    for (;;) {
      std::vector<Slab> slabs;
      if (!tighten(rows, slabs))
        return false;
      if (rows.empty() || rows.size() > mostRows || --steps < 0)
        return true;
      for (const Slab &slab : slabs)
        if (const std::optional<bool> found = split(rows, slab))
          return *found;
      const auto equation = std::ranges::find(slabs, 0, &Slab::width);
      if (equation != slabs.end())
        useEquation(rows, equation->row);
      else
        eliminate(rows);
    }
  }

  size_t unknowns;
  int steps = 2048;
};

} // namespace gangway
