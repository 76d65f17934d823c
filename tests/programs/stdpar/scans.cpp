// Scans keep the order of an operator that does not commute, and work in place.
// test-flags: -stdpar
#include "check.h"

struct Map { // x -> scale * x + shift, modulo 2^32.
  unsigned scale, shift;
  bool operator==(const Map &other) const { return scale == other.scale && shift == other.shift; }
};
const auto then = [](Map a, Map b) { return Map{a.scale * b.scale, a.shift * b.scale + b.shift}; };
const auto mapOf = [](int x) { return Map{2u * x + 1, x + 7u}; };

void testOperators(int n) {
  const std::vector<int> in = scattered(n, 100);
  std::vector<Map> got(n), want(n);
  CHECK(std::transform_inclusive_scan(par, ALL(in), got.begin(), then, mapOf) == got.end()); // test-launches: parallel parallel-fallback (a scan in place has two names for one array)
  std::transform_inclusive_scan(ALL(in), want.begin(), then, mapOf);
  CHECK(got == want);
  std::exclusive_scan(par, ALL(got), got.begin(), Map{3, 5}, then); // test-launches: parallel parallel-fallback (a scan in place has two names for one array)
  std::exclusive_scan(ALL(want), want.begin(), Map{3, 5}, then);
  CHECK(got == want);
  std::inclusive_scan(par, ALL(got), got.begin(), then, Map{9, 1}); // test-launches: parallel parallel-fallback (a scan in place has two names for one array)
  std::inclusive_scan(ALL(want), want.begin(), then, Map{9, 1});
  CHECK(got == want);
  std::transform_exclusive_scan(par, ALL(in), got.begin(), Map{5, 2}, then, mapOf); // test-launches: parallel parallel-fallback (a scan in place has two names for one array)
  std::transform_exclusive_scan(ALL(in), want.begin(), Map{5, 2}, then, mapOf);
  CHECK(got == want);
}

void testSums(int n) {
  std::vector<int> in = scattered(n, 100), sums(n);
  std::vector<double> got(n), want(n);
  CHECK(std::exclusive_scan(par, ALL(in), got.begin(), 0.5) == got.end());
  std::exclusive_scan(ALL(in), want.begin(), 0.5);
  CHECK(got == want);
  std::partial_sum(ALL(in), sums.begin());
  std::inclusive_scan(par, ALL(in), in.begin());
  CHECK(in == sums);
}

int main() {
  for (int n : {0, 1, 2, 16, 17, 1000, 70001}) testOperators(n);
  for (int n : {0, 1000, 70001}) testSums(n);
  return failures;
}
