// Ranges on the stack and in static storage go to the device for the call, and come back.
// test-flags: -stdpar
#include "check.h"
#include <array>

constexpr int n = 3000;
int table[n];

int main() {
  const std::vector<int> in = scattered(n, 500);
  std::vector<int> want = in;
  std::array<int, n> local;
  std::copy(par, ALL(in), local.begin());
  std::sort(par, ALL(local));
  std::sort(ALL(want));
  CHECK(std::equal(ALL(local), want.begin()));

  const auto larger = [](int a, int b) { return std::max(a, b); };
  CHECK(std::transform_reduce(par, local.begin() + 1, local.end(), local.begin(), 0, larger, std::minus<>()) ==
        std::transform_reduce(want.begin() + 1, want.end(), want.begin(), 0, larger, std::minus<>()));
  CHECK(std::adjacent_find(par, ALL(local)) - local.begin() == std::adjacent_find(ALL(want)) - want.begin());
  const auto odd = [](int x) { return x % 2; };
  const int *end = std::copy_if(par, ALL(local), table, odd);
  CHECK(end - table == std::count_if(ALL(want), odd) && std::all_of(+table, +table + (end - table), odd) && *end == 0);

  std::copy(ALL(in), table);
  std::inclusive_scan(par, ALL(table), table, larger); // test-launches: parallel parallel-fallback (a scan in place has two names for one array)
  std::partial_sum(ALL(in), want.begin(), larger);
  CHECK(std::equal(ALL(table), want.begin()));

  int *cells = local.data(), weights[3] = {5, 6, 7};
  std::for_each(par, ALL(table), [&weights](int &x) { x = weights[x % 3]; });
  std::transform(par, ALL(table), cells, [](int x) { return -x; });
  for (int i = 0; i < n; i++) CHECK(cells[i] == -5 - want[i] % 3);

  std::vector<const int *> pointers(n);
  std::fill(par, ALL(pointers), weights + 1);
  CHECK(pointers.back() == weights + 1 && std::count(par, ALL(pointers), weights + 1) == n);
  std::transform(par, ALL(table), pointers.begin(), [](const int &x) { return x ? &x : nullptr; });
  CHECK(pointers[7] == table + 7);
  return failures;
}
