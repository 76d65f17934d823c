// Without managed memory, algorithms use the copies that OpenACC has put on the device.
// test-flags: -stdpar -gpu=mem:separate
#include "check.h"

int main() {
  constexpr int n = 2000;
  const std::vector<int> in = scattered(n, n);
  std::vector<int> keys = in, values(n), want(n);
  int *key = keys.data(), *value = values.data();
  std::iota(ALL(values), 5);
  long sum;
#pragma acc data copy(key[0:n]) copyin(value[0:n])
  {
    std::for_each(par, key, key + n, [value](int &x) { x = value[x]; });
    std::sort(par, key, key + n);
    sum = std::reduce(par, key, key + n, 0L);
  }
  std::transform(ALL(in), want.begin(), [](int x) { return x + 5; });
  std::sort(ALL(want));
  CHECK(keys == want && sum == std::accumulate(ALL(want), 0L));
  return failures;
}
