// Views, counting iterators and wrappers of arrays work in kernels, however a lambda captures them.
// test-flags: -stdpar -std=c++20
#include "check.h"
#include <deque>
#include <ranges>
#include <span>

struct Counter { // It gives a reference to its own member.
  using iterator_category = std::random_access_iterator_tag;
  using value_type = int;
  using difference_type = int;
  using pointer = const int *;
  using reference = const int &;
  int at;
  const int &operator*() const { return at; }
  int operator[](int i) const { return at + i; }
  Counter &operator++() { return ++at, *this; }
  Counter &operator+=(int by) { return at += by, *this; }
  Counter &operator--() { return --at, *this; }
  Counter operator+(int by) const { return {at + by}; }
  int operator-(Counter other) const { return at - other.at; }
  bool operator==(const Counter &) const = default;
};

struct Matrix {
  double *cells;
  long rows, columns;
  double &operator()(long i, long j) const { return cells[i * columns + j]; }
};

struct Solver {
  std::vector<double> values = std::vector<double>(3000, 1);
  double factor = 3;
  void scale() { std::for_each_n(par, Counter{0}, values.size(), [this](int i) { values[i] *= factor; }); }
};

int main() {
  constexpr long rows = 60, columns = 50, n = rows * columns;
  std::vector<double> cells(n);
  const Matrix m{cells.data(), rows, columns};
  const auto all = std::views::iota(0L, n);
  std::for_each(par, ALL(all), [=](long k) { m(k / m.columns, k % m.columns) = k; });
  CHECK(std::ranges::equal(cells, all));
  double shift = 0.5;
  std::for_each_n(par, std::views::iota(10).begin(), n - 10, [&](int k) { cells[k] += shift; });
  CHECK(cells[9] == 9 && cells[10] == 10.5 && cells.back() == n - 0.5);
  CHECK(std::reduce(par, Counter{-5}, Counter{1000}) == 999 * 500 - 15);
  CHECK(*std::find_if(par, ALL(all), [span = std::span(cells)](long k) { return span[k] > 70; }) == 70);
  CHECK(*std::max_element(par, Counter{0}, Counter{n}, [m](int a, int b) { return m.cells[a] < m.cells[b]; }) == n - 1);

  for (int start : {0, 1, 4, 7}) { // Some of these suit wide accesses.
    std::vector<float> x(5003, 2), y(5003, 1);
    const auto part = std::views::iota(start, 5002);
    std::for_each(par, ALL(part), [x = x.data(), y = y.data()](int i) { y[i] += x[i] * i; });
    for (int i = 0; i < 5003; i++) CHECK(y[i] == (i < start || i == 5002 ? 1 : 1 + 2 * i));
    CHECK(std::transform_reduce(par, ALL(part), 0.0f, std::plus<>(), [x = x.data()](int i) { return x[i]; }) == 2 * (5002 - start));
  }

  const auto squares = std::views::iota(0, 1000) | std::views::transform([](int i) { return i * i; });
  std::vector<int> got(1000);
  std::copy(par, ALL(squares), got.rbegin());
  CHECK(std::ranges::equal(got | std::views::reverse, squares));

  std::deque<int> queue(ALL(got));
  std::sort(par, ALL(queue));
  CHECK(std::ranges::equal(queue, squares));

  std::vector<std::vector<int>> lists(500, std::vector<int>(4, 2));
  std::for_each(par, ALL(lists), [](std::vector<int> &list) { list[0] = std::reduce(par, ALL(list)); });
  CHECK(lists == std::vector(500, std::vector{8, 2, 2, 2}));

  Solver solver;
  solver.scale();
  CHECK(solver.values == std::vector<double>(3000, 3));
  return failures;
}
