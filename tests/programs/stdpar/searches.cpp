// Searches find the first place, or the end.
// test-flags: -stdpar
#include "check.h"

void test(int n) {
  const std::vector<int> in = scattered(n, 300);
  for (int limit : {0, 3, 299, 300}) {
    const auto below = [limit](int x) { return x < limit; };
    CHECK(std::find(par, ALL(in), limit) == std::find(ALL(in), limit));
    CHECK(std::find_if(par, ALL(in), below) == std::find_if(ALL(in), below));
    CHECK(std::find_if_not(par, ALL(in), below) == std::find_if_not(ALL(in), below));
    CHECK(std::all_of(par, ALL(in), below) == std::all_of(ALL(in), below));
    CHECK(std::any_of(par, ALL(in), below) == std::any_of(ALL(in), below));
    CHECK(std::none_of(par, ALL(in), below) == std::none_of(ALL(in), below));
    CHECK(std::is_partitioned(par, ALL(in), below) == std::is_partitioned(ALL(in), below));
  }
  CHECK(std::adjacent_find(par, ALL(in)) == std::adjacent_find(ALL(in)));

  std::vector<int> other = in, sorted = in;
  std::sort(ALL(sorted));
  for (int round = 0; round < 2; round++) {
    CHECK(std::equal(par, ALL(in), other.begin()) == (in == other));
    CHECK(std::equal(par, ALL(in), other.begin(), std::less_equal<>()));
    CHECK(std::equal(par, ALL(in), other.begin(), other.begin() + n / 2) == (n == 0));
    CHECK(std::mismatch(par, ALL(in), ALL(other)) == std::mismatch(ALL(in), ALL(other)));
    CHECK(std::is_sorted(par, ALL(sorted)) == std::is_sorted(ALL(sorted)));
    CHECK(std::is_sorted_until(par, ALL(sorted)) == std::is_sorted_until(ALL(sorted)));
    const auto part = other.end() - std::min(n, 3);
    CHECK(std::search(par, ALL(in), part, other.end()) == std::search(ALL(in), part, other.end()));
    CHECK(std::find_first_of(par, ALL(in), part, other.end()) == std::find_first_of(ALL(in), part, other.end()));
    if (n) other.back() = 1000, sorted[n / 2] = -1;
  }
}

int main() {
  for (int n : {0, 1, 2, 700, 20011}) test(n);
  return failures;
}
