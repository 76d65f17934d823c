// What the tests of the parallel algorithms share. Each compares with the algorithm of no policy.
#include <algorithm>
#include <cstdio>
#include <execution>
#include <numeric>
#include <vector>

using std::execution::par;
using std::execution::par_unseq;

inline int failures = 0;
#define CHECK(...) \
  ((__VA_ARGS__) ? 0 : (std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__), ++failures))
#define ALL(range) std::begin(range), std::end(range)

// Numbers below `limit`, in no order.
inline std::vector<int> scattered(int n, int limit) {
  std::vector<int> numbers(n);
  unsigned state = 12345 + n;
  for (int &each : numbers) each = ((state = state * 1664525 + 1013904223) >> 8) % limit;
  return numbers;
}
