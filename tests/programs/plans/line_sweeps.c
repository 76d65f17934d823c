// Threads that sweep along lines give the serial answer, at lengths on both sides of each tile, and
// with lines that do not fill a warp. Each nest also runs on the host, under a false `if`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EACH_LINE _Pragma("acc parallel loop if(on) copy(x[0:size], y[0:size]) copyin(a[0:size])")
#define ARGUMENTS int on, int m, int n, int size, long *restrict x, float *restrict y, const long *restrict a

// Forwards and backwards along memory, with code around the sweeps.
static void along(ARGUMENTS) {
  EACH_LINE
  for (int j = 0; j < m; j++) {
    long t = x[j * n] = a[j * n] + 1;
    for (int i = 1; i < n; i++) t += x[j * n + i] = (a[j * n + i] + 3 * x[j * n + i - 1]) & 127;
    x[j * n + n - 1] += t;
    for (int i = n - 2; i >= 0; i--) x[j * n + i] = (x[j * n + i] + a[j * n + i] * x[j * n + i + 1]) & 127;
    y[j] = t;
  }
}

// Elimination across memory, which stores ahead of itself in two planes of one array.
static void across(ARGUMENTS) {
  EACH_LINE
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n - 2; i++)
      for (int p = 0; p < 2; p++) {
        long *line = x + p * n * m + j;
        line[i * m] = (line[i * m] * a[i] + a[i * m + j]) & 127;
        line[(i + 1) * m] += line[i * m];
        line[(i + 2) * m] += x[i * m + j] & 7;
      }
}

// Only the conditions keep these within the arrays, and a line stores only some of its elements.
static void guarded(ARGUMENTS) {
  EACH_LINE
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      int at = (m - 1 - j) * n + i;
      long sum = x[at];
      if (i > 0) sum += x[at - 1];
      if (i < n - 2) sum += a[at + 2] + a[at];
      if (sum & 1) x[at] = sum & 127;
      if (i < n - 1) x[at + 1] ^= 5;
      y[i * m + j] += a[at];
    }
}

// The lag makes two streams meet, so these must take the general schedule.
static void lagged(ARGUMENTS) {
  int lag = n / 4 + 1;
  EACH_LINE
  for (int j = 0; j < m; j++)
    for (int i = lag; i < n; i++) x[j * n + i] = (x[j * n + i - lag] + a[j * n + i]) & 127;
}

// Records, and lines of different lengths, of which some are empty.
static void uneven(ARGUMENTS) {
  EACH_LINE
  for (int j = 0; j < m; j++)
    for (int i = 1; i < n - j; i++) {
      long *record = x + 2 * (j * n + i);
      record[0] = (record[-1] + record[1]) & 127;
      record[1] = (record[-2] + a[j * n + i]) & 127;
    }
}

// Neighbouring threads are in different sweeps, over elements of different sizes.
static void divergent(ARGUMENTS) {
  EACH_LINE
  for (int j = 0; j < m; j++)
    if (j % 3)
      for (int i = 1; i < n; i++) x[i * m + j] += x[(i - 1) * m + j] & 7;
    else
      for (int i = 1; i < n; i++) y[i * m + j] += y[(i - 1) * m + j];
}

// Private lines of two types. The longest do not fit in shared memory.
static void scratch(ARGUMENTS) {
  long c[n];
  short d[150];
#pragma acc parallel loop if(on) copy(x[0:size]) copyin(a[0:size]) private(c, d)
  for (int j = 0; j < m; j++) {
    c[0] = d[0] = j;
    for (int i = 1; i < n; i++) {
      c[i] = (c[i - 1] * 3 + a[i * m + j]) & 127;
      d[i] = (d[i - 1] + c[i]) & 127;
    }
    long above = 0;
    for (int i = n - 1; i >= 0; i--) x[i * m + j] = above = (d[i] + c[i] * above) & 127;
  }
}

int main(void) {
  void (*const nests[])(ARGUMENTS) = {along, across, guarded, lagged, uneven, divergent, scratch};
  const int sizes[][2] = {{17, 1}, {16, 19}, {33, 32}, {21, 34}, {45, 67}, {19, 150}, {3, 40}};
  int bad = 0;
  for (int nest = 0; nest < 7; nest++)
    for (int each = 0; each < 7; each++) {
      const int m = sizes[each][0], n = sizes[each][1], size = 2 * m * n;
      long *x = malloc(2 * size * sizeof *x), *a = malloc(size * sizeof *a);
      float *y = malloc(2 * size * sizeof *y);
      for (int i = 0; i < 2 * size; i++) y[i] = x[i] = i % size * 37 % 101, a[i % size] = i % size * 11 % 23;
      nests[nest](1, m, n, size, x, y, a);
      nests[nest](0, m, n, size, x + size, y + size, a);
      if (memcmp(x, x + size, size * sizeof *x) || memcmp(y, y + size, size * sizeof *y))
        bad = printf("nest %d is wrong for %d lines of %d\n", nest, m, n);
      free(x), free(y), free(a);
    }
  return bad != 0;
}
