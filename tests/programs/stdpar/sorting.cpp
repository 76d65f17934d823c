// Sorts and merges of any length are stable, under any order.
// test-flags: -stdpar -Wno-deprecated-declarations
#include "check.h"
#include <utility>

void test(int n) {
  std::vector<int> got = scattered(n, 1000), want = got;
  std::vector<std::pair<int, int>> pairs(n);
  for (int i = 0; i < n; i++) pairs[i] = {got[i] % 17, i};

  std::sort(par, ALL(got));
  std::sort(ALL(want));
  CHECK(got == want);
  std::sort(par_unseq, ALL(got), std::greater<>());
  CHECK(std::equal(ALL(got), want.rbegin()));

  const auto byKey = [](const auto &a, const auto &b) { return a.first < b.first; };
  auto wanted = pairs, merged = pairs;
  std::stable_sort(ALL(wanted), byKey);
  const auto middle = pairs.begin() + n / 3;
  std::stable_sort(par, pairs.begin(), middle, byKey);
  std::stable_sort(par, middle, pairs.end(), byKey);
  CHECK(std::merge(par, pairs.begin(), middle, middle, pairs.end(), merged.begin(), byKey) == merged.end());
  CHECK(merged == wanted);
}

int main() {
  for (int n : {0, 1, 2, 7, 8, 9, 33, 1024, 20011}) test(n);
  return failures;
}
