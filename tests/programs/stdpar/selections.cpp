// The algorithms that pick elements out keep their order, and test each element once.
// test-flags: -stdpar -Wno-deprecated-declarations
#include "check.h"
#include <atomic>
#include <memory>

void test(int n, int limit) {
  const std::vector<int> in = scattered(n, 6);
  const auto below = [limit](int x) { return x < limit; };
  std::vector<int> got(n, -1), want(n, -1), rest(n, -1), wantedRest(n, -1);

  const auto calls = std::make_unique<std::atomic<int>>(0);
  const auto end = std::copy_if(par, ALL(in), got.begin(), [below, calls = calls.get()](int x) { return ++*calls, below(x); });
  CHECK(end - got.begin() == std::copy_if(ALL(in), want.begin(), below) - want.begin());
  CHECK(got == want && *calls == n);
  CHECK(std::remove_copy(par, ALL(in), got.begin(), limit) - got.begin() == std::remove_copy(ALL(in), want.begin(), limit) - want.begin());
  CHECK(got == want);
  CHECK(std::unique_copy(par, ALL(in), got.begin()) - got.begin() == std::unique_copy(ALL(in), want.begin()) - want.begin());
  CHECK(got == want);
  const auto ends = std::partition_copy(par, ALL(in), got.begin(), rest.begin(), below);
  CHECK(ends.second - rest.begin() == std::partition_copy(ALL(in), want.begin(), wantedRest.begin(), below).second - wantedRest.begin());
  CHECK(got == want && rest == wantedRest);

  got = want = in;
  CHECK(std::stable_partition(par, ALL(got), below) - got.begin() == std::stable_partition(ALL(want), below) - want.begin());
  CHECK(got == want);
  got.erase(std::unique(par, ALL(got)), got.end());
  want.erase(std::unique(ALL(want)), want.end());
  CHECK(got == want);
  got.erase(std::remove_if(par, ALL(got), below), got.end());
  want.erase(std::remove_if(ALL(want), below), want.end());
  CHECK(got == want);
}

int main() {
  for (int n : {0, 1000, 20011})
    for (int limit : {0, 2, 6}) test(n, limit);
  return failures;
}
