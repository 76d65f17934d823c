// A routine's arrays of variable size may be far larger than a GPU thread's stack.
#include <assert.h>

#pragma acc routine seq
__attribute__((noinline)) static long reversed_sum(int n, int passes) {
  long outer[n], sum = 0;
  for (int i = 0; i < n; i++)
    outer[i] = i;
  for (int pass = 0; pass < passes; pass++) {
    _Alignas(64) long inner[n + pass];
    assert((unsigned long)inner % 64 == 0);
    for (int i = 0; i < n; i++)
      inner[n - 1 - i] = outer[i];
    for (int i = 0; i < n; i++)
      sum += inner[i] + outer[i];
  }
  return sum;
}

#pragma acc routine seq
static long nested(int n, int depth) {
  volatile long own[n];
  own[n - 1] = depth;
  long below = depth ? nested(n, depth - 1) : 0;
  return below + own[n - 1];
}

int main(void) {
  long sums[40];
#pragma acc parallel loop copyout(sums)
  for (int i = 0; i < 40; i++)
    sums[i] = reversed_sum(1 + 5 * i * i, 3) + nested(1 + 30 * i, 9);
  for (long i = 0; i < 40; i++)
    assert(sums[i] == 3 * (1 + 5 * i * i) * (5 * i * i) + 45);
}
