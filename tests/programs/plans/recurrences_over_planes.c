// A step of a recurrence reads its elements before it stores any, unless the planes meet.
#include <stdio.h>
#include <string.h>

enum { LINES = 37, STEPS = 9, SIZE = 4 * LINES * (STEPS + 1) };
static long actual[SIZE], expected[SIZE];

#define AT(p, i) a[(p) * plane + (i) * LINES + j]
#define SWEEP                                                                                      \
  for (int i = 0; i < steps; i++) {                                                                \
    const long pivot = AT(0, i) % 7;                                                               \
    AT(1, i) = AT(1, i) * pivot % 1001;                                                            \
    AT(2, i) = AT(2, i) + pivot;                                                                   \
    AT(0, i + 1) = (AT(0, i + 1) + AT(1, i) * AT(2, i + 1)) % 997;                                 \
    AT(1, i + 1) = AT(1, i + 1) + AT(2, i) + AT(0, i + 1) + AT(2, i + 1);                          \
  }

static void parallel(long *a, long plane, int steps) {
#pragma acc parallel loop copy(a[0 : SIZE]) // test-launches: parallel parallel-fallback (the planes may meet)
  for (int j = 0; j < LINES; j++)
    SWEEP
}

static void serial(long *a, long plane, int steps) {
  for (int j = 0; j < LINES; j++)
    SWEEP
}

int main(void) {
  // In rows: apart, then overlapping in each way that one step can see, and in one that it cannot.
  const int planes[] = {STEPS + 1, 0, 1, 2, 3};
  for (int round = 0; round < 5; round++) {
    for (int i = 0; i < SIZE; i++)
      actual[i] = expected[i] = i * 31 % 101;
    parallel(actual, planes[round] * LINES, STEPS);
    serial(expected, planes[round] * LINES, STEPS);
    if (memcmp(actual, expected, sizeof actual)) {
      printf("wrong with planes %d rows apart\n", planes[round]);
      return 1;
    }
  }
}
