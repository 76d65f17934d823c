// Reductions are parallel for any operator and type, and extremes settle ties as the serial ones do.
// test-flags: -stdpar
#include "check.h"
#include <cmath>

struct Box { // It has no default constructor, and so no identity.
  int low, high;
  Box(int x) : low(x), high(x) {}
  Box(int low, int high) : low(low), high(high) {}
};
Box join(Box a, Box b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

struct Tally { long sum; }; // Only the operator makes one of an int.
struct Add {
  static long of(int x) { return x; }
  static long of(Tally x) { return x.sum; }
  template <class A, class B> Tally operator()(A a, B b) const { return {of(a) + of(b)}; }
};

struct Counts { int bins[100]; };

void test(int n) {
  const std::vector<int> in = scattered(n, 100);
  const long sum = std::accumulate(ALL(in), 0L);
  CHECK(std::reduce(par, ALL(in)) == sum);
  CHECK(std::reduce(par, ALL(in), 0.5) == sum + 0.5);
  CHECK(std::transform_reduce(par, ALL(in), in.begin(), 3L) == std::inner_product(ALL(in), in.begin(), 3L));
  CHECK(std::transform_reduce(par, ALL(in), 0L, std::plus<>(), [](int x) { return x << 24; }) == sum << 24);
  CHECK(std::reduce(par, ALL(in), 77, std::bit_xor<>()) == std::accumulate(ALL(in), 77, std::bit_xor<>()));
  CHECK(std::transform_reduce(par, ALL(in), 1e9, [](double a, double b) { return std::fmin(a, b); }, [](int x) { return x + 0.25; }) ==
        (n ? *std::min_element(ALL(in)) + 0.25 : 1e9));
  const Box box = std::reduce(par, ALL(in), Box(50), join), wanted = std::accumulate(ALL(in), Box(50), join);
  CHECK(box.low == wanted.low && box.high == wanted.high);
  CHECK(std::reduce(par, ALL(in), Tally{5}, Add()).sum == sum + 5);

  CHECK(std::count(par, ALL(in), 42) == std::count(ALL(in), 42));
  const auto odd = [](int x) { return x & 5; };
  CHECK(std::count_if(par, ALL(in), odd) == std::count_if(ALL(in), odd));
  CHECK(std::min_element(par, ALL(in)) == std::min_element(ALL(in)));
  CHECK(std::max_element(par, ALL(in)) == std::max_element(ALL(in)));
  const auto byTens = [](int a, int b) { return a / 10 < b / 10; };
  CHECK(std::minmax_element(par, ALL(in), byTens) == std::minmax_element(ALL(in), byTens));
}

int main() {
  for (int n : {0, 1, 2, 3, 257, 9001, 300007}) test(n);

  const std::vector<int> in = scattered(3000, 100);
  const auto add = [](Counts a, const Counts &b) {
    for (int k = 0; k < 100; k++) a.bins[k] += b.bins[k];
    return a;
  };
  const Counts counts = std::transform_reduce(par, ALL(in), Counts{}, add, [](int x) { Counts one{}; one.bins[x] = 1; return one; });
  for (int k = 0; k < 100; k++) CHECK(counts.bins[k] == std::count(ALL(in), k));
  return failures;
}
