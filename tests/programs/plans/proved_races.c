// Loops and gangs with a race that can be proved give the serial answer. Each function runs twice,
// first without its directives.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { N = 3000, M = 40 };
static long a[N + 1], b[N + 1], grid[M][M], small[16];

static void missing_reductions(int on, int n, int m) {
  if (!on) {
    for (int i = 0; i < n; i++) small[0] += a[i], small[4 + i % 4] += 2 * a[i];
    for (int i = 0; i < m; i++)
      for (int j = 0; j < m; j++) b[i] += grid[i][j], b[M + j] -= grid[i][j];
    for (int i = 0; i < n; i++) {
      if (a[i] > small[8]) small[8] = a[i];
      if (a[i] % 3 == 0) b[N] += 1;
    }
    return;
  }
#pragma acc parallel loop // test-launches: parallel serial (a first kernel loads the sum)
  for (int i = 0; i < n; i++) small[0] += a[i], small[4 + i % 4] += 2 * a[i];
#pragma acc parallel loop gang
  for (int i = 0; i < m; i++)
#pragma acc loop vector
    for (int j = 0; j < m; j++) b[i] += grid[i][j], b[M + j] -= grid[i][j];
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    if (a[i] > small[8]) small[8] = a[i];
    if (a[i] % 3 == 0) b[N] += 1;
  }
}

#define BOTH(directive, ...)                                                                       \
  if (on) {                                                                                        \
    _Pragma(directive) __VA_ARGS__                                                                 \
  } else {                                                                                         \
    __VA_ARGS__                                                                                    \
  }

static void forgotten_privates(int on, int n, int m) {
  long *work = calloc(m, sizeof *work);
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) {
    for (int k = 0; k < 3; k++) small[k] = a[i] + k;
    b[i] = small[0] * small[2];
  })
  BOTH("acc kernels loop independent copy(work[0:m])", for (int i = 0; i < n; i++) {
    for (int k = 0; k < m; k++) work[k] = b[i] - k;
    for (int k = 0; k < m; k++) a[i] += work[m - 1 - k] % 7;
  })
  memcpy(grid, work, m * sizeof *work);
  free(work);
}

static void recurrences(int on, int n, int m) {
  BOTH("acc parallel loop", for (int i = 1; i < n; i++) a[i] = a[i - 1] + b[i];) // test-launches: serial parallel one-gang (a proved race, which is a prefix sum)
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) b[i] = b[i + 1] + 1;) // test-launches: serial (a proved race)
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) b[n - 1 - i] = b[i] + i;) // test-launches: serial (a proved race)
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) small[9] = a[i], b[i / 2] = i;) // test-launches: serial (a proved race)
  BOTH("acc parallel loop collapse(2)", for (int i = 0; i < m; i++) for (int j = 0; j < m; j++)
                                            grid[i][j] = grid[j][i] + 1;)
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) if (i > 0) a[i] -= a[i - 1] / 2;) // test-launches: serial (a proved race)
}

static void guarded(int on, int n, int m) {
  const size_t size = n;
  BOTH("acc parallel loop", for (size_t i = 0; i < size; i++) if (i > 0 && i < size - 1) // test-launches: serial (a proved race)
                                a[i] = a[i - 1] + 1;)
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) if (i >= 4 && i < n - 4) b[i] += b[i - 1];) // test-launches: serial (a proved race)
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) a[i] = a[(i + n - 1) % n] + b[i];) // test-launches: serial (a proved race)
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) if (b[i] % 2) a[i + 1] = a[i] / (m - 37); // test-launches: serial (a proved race)
       else a[i + 1] = a[i] + b[n - i];)
  BOTH("acc parallel loop", for (int i = 0; i < m; i++) for (int j = 0; j < 16; j++)
                                if (grid[i][j] > 3) small[j] += 1;)
}

// Data decides which iterations take part, and any two of them race.
static void under_conditions(int on, int n, int m) {
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) if (a[i] % 97 == 0) small[0] = small[0] * 3 % 1009 + i;) // test-launches: serial (a proved race)
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) if (a[i] > small[1]) small[1] = a[i], small[2] = i;) // test-launches: serial (a proved race)
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) if (a[i] % 3) { // test-launches: parallel one-gang (a proved race)
    for (int k = 0; k < 4; k++) small[4 + k] = a[i] * k;
    for (int k = 0; k < 4; k++) b[i] += small[7 - k] % (k + m);
  })
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) { // test-launches: parallel one-gang (a proved race)
    if (b[i] % 2)
      for (int k = 0; k < 4; k++) small[8 + k] = b[i] + k;
    else
      for (int k = 0; k < 4; k++) small[8 + k] = i - k;
    for (int k = 0; k < 4; k++) a[i] += small[11 - k] % (k + m);
  })
}

// These race with the sizes that they are given, and would not with others.
static void by_their_sizes(int on, int n, int m) {
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) b[i / m] += a[i];)
  BOTH("acc parallel loop", for (int i = 0; i < n; i++) b[i % m] -= 2 * a[i];)
}

static void time_loop(int on, int n, int m) {
  if (!on) {
    for (int step = 0; step < m / 8; step++) {
      for (int i = 1; i < n; i++) b[i] = (a[i - 1] + a[i + 1]) / 2;
      a[0] += step;
      for (int i = 1; i < n; i++) a[i] = b[n - i];
    }
    return;
  }
#pragma acc parallel num_gangs(8) // test-launches: parallel serial (code between the loops)
  for (int step = 0; step < m / 8; step++) {
#pragma acc loop gang
    for (int i = 1; i < n; i++) b[i] = (a[i - 1] + a[i + 1]) / 2;
    a[0] += step;
#pragma acc loop gang vector
    for (int i = 1; i < n; i++) a[i] = b[n - i];
  }
}

// The gangs' scratch array keeps the construct in one kernel, or each loop gets its own copy.
static void time_loop_with_scratch(int on, int n, int m) {
  long t[2];
  if (!on) {
    for (int step = 0; step < m / 16; step++) {
      for (int i = 1; i < n; i++) b[i] = a[i - 1] + a[i + 1];
      for (int i = 1; i < n; i++) a[i] = b[i - 1] - b[i + 1];
    }
    return;
  }
#pragma acc parallel private(t)
  for (int step = 0; step < m / 16; step++) {
#pragma acc loop gang
    for (int i = 1; i < n; i++) {
      for (int k = 0; k < 2; k++) t[k] = a[i - 1 + 2 * k];
      b[i] = t[0] + t[1];
    }
#pragma acc loop gang
    for (int i = 1; i < n; i++) {
      for (int k = 0; k < 2; k++) t[k] = b[i - 1 + 2 * k];
      a[i] = t[0] - t[1];
    }
  }
}

static void pivots(int on, int n, int m) {
  if (!on) {
    for (int k = 0; k < m; k++)
      for (int i = 0; i < m; i++)
        for (int j = 0; j < m; j++) grid[i][j] = (grid[i][j] + grid[i][k] * grid[k][j]) % 101;
    for (int i = 0; i < n; i++) a[i] += a[0];
    return;
  }
#pragma acc parallel
  for (int k = 0; k < m; k++)
#pragma acc loop
    for (int i = 0; i < m; i++)
      for (int j = 0; j < m; j++) grid[i][j] = (grid[i][j] + grid[i][k] * grid[k][j]) % 101;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] += a[0];
}

static unsigned long run(void (*test)(int, int, int), int on) {
  for (int i = 0; i <= N; i++) a[i] = (i * 37 + 5) % 1009, b[i] = i % 11;
  for (int i = 0; i < M * M; i++) grid[i / M][i % M] = i * 7 % 23;
  memset(small, 0, sizeof small);
  test(on, N, M);
  unsigned long hash = 0;
  for (int i = 0; i <= N; i++) hash = (hash * 31 + a[i]) * 31 + b[i];
  for (int i = 0; i < M * M; i++) hash = (hash * 31 + grid[i / M][i % M]) * 31 + small[i % 16];
  return hash;
}

int main(void) {
  void (*tests[])(int, int, int) = {missing_reductions, forgotten_privates,     recurrences,
                                    time_loop,          time_loop_with_scratch, pivots,
                                    guarded, under_conditions,      by_their_sizes};
  int wrong = 0;
  for (unsigned each = 0; each < sizeof tests / sizeof *tests; each++)
    if (run(tests[each], 0) != run(tests[each], 1)) wrong = printf("test %u differs\n", each);
  return wrong != 0;
}
