// Loops, transforms, fills and copies give what the serial algorithms do, and return the same ends.
// test-flags: -stdpar
#include "check.h"

double halve(int x) { return x / 2.0; }
struct Point { float x, y; };

void test(int n) {
  const std::vector<int> in = scattered(n, 50);
  std::vector<int> got(n), want(n);
  std::vector<double> reals(n), wantedReals(n);

  CHECK(std::copy(par, ALL(in), got.begin()) == got.end() && got == in);
  std::for_each(par, ALL(got), [](int &x) { x = 3 * x + 1; });
  std::transform(ALL(in), want.begin(), [](int x) { return 3 * x + 1; });
  CHECK(got == want);
  CHECK(std::for_each_n(par_unseq, got.data(), n / 2, [](int &x) { --x; }) == got.data() + n / 2);
  std::for_each_n(want.begin(), n / 2, [](int &x) { --x; });
  CHECK(std::for_each_n(par, got.begin(), -3, [](int &x) { x = 0; }) == got.begin() && got == want);

  CHECK(std::transform(par, ALL(in), reals.begin(), halve) == reals.end());
  std::transform(ALL(in), wantedReals.begin(), halve);
  CHECK(reals == wantedReals);
  std::transform(par, ALL(got), in.begin(), got.begin(), std::minus<>());
  std::transform(ALL(want), in.begin(), want.begin(), std::minus<>());
  CHECK(got == want);

  std::vector<Point> points(n);
  std::fill(par, ALL(points), Point{1, 2});
  CHECK(std::all_of(ALL(points), [](Point p) { return p.x == 1 && p.y == 2; }));
  CHECK(std::fill_n(par, got.begin(), n / 2, 7) == std::fill_n(want.begin(), n / 2, 7) - want.begin() + got.begin());
  std::replace(par, ALL(got), 7, 9);
  std::replace(ALL(want), 7, 9);
  std::reverse(par, ALL(got));
  std::reverse(ALL(want));
  CHECK(got == want);

  std::vector<int> other = in;
  CHECK(std::swap_ranges(par, ALL(got), other.begin()) == other.end() && got == in && other == want);
  CHECK(std::move(par, ALL(other), got.begin()) == got.end() && got == want);
  std::replace_copy(par, ALL(in), got.begin(), 4, -4);
  std::replace_copy(ALL(in), want.begin(), 4, -4);
  CHECK(got == want);
  std::reverse_copy(par, ALL(in), got.begin());
  CHECK(std::equal(ALL(got), in.rbegin()));
  CHECK(std::rotate_copy(par, in.begin(), in.begin() + n / 3, in.end(), got.begin()) == got.end());
  std::rotate_copy(in.begin(), in.begin() + n / 3, in.end(), want.begin());
  CHECK(got == want);
  std::adjacent_difference(par, ALL(in), got.begin());
  std::adjacent_difference(ALL(in), want.begin());
  CHECK(got == want);
}

int main() {
  for (int n : {0, 1, 2, 5, 1000, 40001}) test(n);
  return failures;
}
