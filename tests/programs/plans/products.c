// Products as people write them, each large enough for tiles. The data are small integers, so every
// order of summing gives the serial result, except where the order is what is checked.
// Where a side is a small constant, only the smallest tiles are built.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int failures;
static void expect(const char *what, long index, double got, double want) {
  if (got != want && failures++ < 10)
    printf("%s[%ld] is %.17g, not %.17g\n", what, index, got, want);
}
#define FILLED(type, name, count)                                                                  \
  type *name = malloc(sizeof(type) * (count));                                                     \
  for (long at = 0; at < (count); at++)                                                            \
  name[at] = (at * 7 + at / 13 + __LINE__) % 11

// The rows beyond the last column have no elements, and nothing in `a`.
static void upper(int n, int m, int p) {
  FILLED(double, a, p * m);
  FILLED(double, c, m * m);
  for (int at = 0; at < m * m; at++) c[at] = -1;
#pragma acc parallel loop copyin(a[0 : p * m]) copy(c[0 : m * m])
  for (int i = 0; i < n; i++) {
    if (i < m) c[i * m + i] = -2;
#pragma acc loop
    for (int j = i + 1; j < m; j++) {
      c[i * m + j] = 0;
      for (int k = 0; k < p; k++) c[i * m + j] += a[k * m + i] * a[k * m + j];
      c[j * m + i] = c[i * m + j];
    }
  }
  for (int i = 0; i < m; i++)
    for (int j = 0; j < m; j++) {
      double want = 0;
      for (int k = 0; k < p; k++) want += a[k * m + i] * a[k * m + j];
      expect("upper", i * m + j, c[i * m + j], i >= n && j >= n ? -1 : i == j ? -2 : want);
    }
}

// Two products in one sum, scaled, in a triangle whose first rows are empty.
static void lower(int n, int p, int skipped, double alpha) {
  FILLED(double, a, n * p);
  FILLED(double, b, n * p);
  FILLED(double, c, n * n);
  FILLED(double, want, n * n);
  for (int at = 0; at < n * n; at++) want[at] = c[at];
#pragma acc kernels copy(c[0 : n * n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i - skipped; j++) {
      c[i * n + j] *= 2;
      for (int k = 0; k < p; k++) {
        c[i * n + j] += alpha * a[i * p + k] * b[j * p + k];
        c[i * n + j] -= b[i * p + k] * a[j * p + k];
      }
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i - skipped; j++) {
      want[i * n + j] *= 2;
      for (int k = 0; k < p; k++)
        want[i * n + j] += alpha * a[i * p + k] * b[j * p + k] - b[i * p + k] * a[j * p + k];
    }
  for (int at = 0; at < n * n; at++) expect("lower", at, c[at], want[at]);
}

// Triangles that a condition cuts out of a square.
static void guarded(int n, int p) {
  FILLED(int, a, n * p);
  FILLED(int, c, n * n);
  for (int at = 0; at < n * n; at++) c[at] = -1;
#pragma acc parallel loop collapse(2) copy(c[0 : n * n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (j < i + 2) continue;
      int sum = 0;
      for (int k = 0; k < p; k++) sum += a[i * p + k] * a[j * p + k];
      c[i * n + j] = sum;
    }
#pragma acc kernels copy(c[0 : n * n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (i >= j)
        for (int k = 0; k < p; k++) c[i * n + j] -= a[i * p + k] * a[j * p + k];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int sum = 0;
      for (int k = 0; k < p; k++) sum += a[i * p + k] * a[j * p + k];
      expect("guarded", i * n + j, c[i * n + j], j > i + 1 ? sum : j > i ? -1 : -1 - sum);
    }
}

// Tables of rows, with unsigned counters.
static void tables(size_t n, size_t p) {
  FILLED(double, room, n * (p + n));
  double **a = malloc(n * sizeof *a), **c = malloc(n * sizeof *c);
  for (size_t i = 0; i < n; i++) a[i] = room + (n - 1 - i) * p, c[i] = room + n * p + i * n;
#pragma acc parallel loop copyin(a[0 : n][0 : p]) copy(c[0 : n][0 : n])
  for (size_t i = 0; i < n; i++)
#pragma acc loop
    for (size_t j = i; j < n; j++) {
      double sum = 0;
      for (size_t k = 0; k < p; k++) sum += a[i][k] * a[j][k];
      c[i][j] = sum;
    }
  for (size_t i = 0; i < n; i++)
    for (size_t j = i; j < n; j++) {
      double sum = 0;
      for (size_t k = 0; k < p; k++) sum += a[i][k] * a[j][k];
      expect("tables", i * n + j, c[i][j], sum);
    }
}

// Rounding shows both the order of the steps, and that alpha is applied in each.
static void ordered(int n, int p, double alpha) {
  enum { m = 30 };
  FILLED(double, a, n * p);
  FILLED(double, b, p * m);
  FILLED(double, c, n * m);
  for (int at = 0; at < n * p; at++) a[at] = 1 / (a[at] - 4.3);
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = j;
#pragma acc loop seq
      for (int k = 0; k < p; k++) sum = fma(alpha * a[i * p + k], b[k * m + j], sum);
      c[i * m + j] = sum;
    }
  for (int at = 0; at < n * m; at++) {
    double sum = at % m;
    for (int k = 0; k < p; k++) sum = fma(alpha * a[at / m * p + k], b[k * m + at % m], sum);
    expect("ordered", at, c[at], sum);
  }
}

static void batched(int outer, int inner, int offset) {
  enum { n = 28 };
  const int all = outer * inner * n * n;
  FILLED(float, room, all + offset);
  FILLED(float, b, all);
  FILLED(float, c, all);
  FILLED(float, old, all);
  const float *a = room + offset;
  for (int at = 0; at < all; at++) old[at] = c[at];
#pragma acc parallel loop collapse(4) copyin(room[0 : all + offset])
  for (int s = 0; s < outer; s++)
    for (int t = 0; t < inner; t++)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
          const int first = (s * inner + t) * n * n;
          float sum = 0;
          for (int k = 0; k < n; k++)
            sum += room[offset + first + k * n + i] * b[first + k * n + j];
          c[first + i * n + j] = 3 * sum + 2 * c[first + i * n + j];
        }
  for (int at = 0; at < all; at++) {
    const int first = at / (n * n) * n * n;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[first + k * n + at / n % n] * b[first + k * n + at % n];
    expect("batched", at, c[at], 3 * sum + 2 * old[at]);
  }
}

// Twice, since the blocks must leave their tickets as they found them.
static void tall(int rows, int n, int m) {
  FILLED(double, a, rows * n);
  FILLED(float, b, rows * m);
  FILLED(double, mean, n);
  FILLED(double, c, n * m);
  for (int at = 0; at < n * m; at++) c[at] = at;
  for (int pass = 0; pass < 2; pass++)
#pragma acc kernels
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        for (int k = 0; k < rows; k++) c[i * m + j] += (a[k * n + i] - mean[i]) * b[k * m + j];
  for (int at = 0; at < n * m; at++) {
    double sum = 0;
    for (int k = 0; k < rows; k++) sum += (a[k * n + at / m] - mean[at / m]) * b[k * m + at % m];
    expect("tall", at, c[at], at + 2 * sum);
  }
}

// Each product shares its outer loops with other statements.
static void transformed(int planes) {
  enum { n = 27 };
  FILLED(double, a, planes * n * n);
  FILLED(double, old, planes * n * n);
  FILLED(double, sum, planes * n * n);
  FILLED(double, b, n * n);
  FILLED(double, doubled, n * n);
  for (int at = 0; at < planes * n * n; at++) old[at] = a[at];
#pragma acc parallel
  {
#pragma acc loop
    for (int at = 0; at < n * n; at++) doubled[at] = 2 * b[at];
#pragma acc loop
    for (int r = 0; r < planes; r++)
      for (int q = 0; q < n; q++) {
#pragma acc loop
        for (int p = 0; p < n; p++) {
          sum[(r * n + q) * n + p] = 0;
          for (int s = 0; s < n; s++)
            sum[(r * n + q) * n + p] += a[(r * n + q) * n + s] * b[s * n + p];
        }
#pragma acc loop
        for (int p = 0; p < n; p++) a[(r * n + q) * n + p] = sum[(r * n + q) * n + p];
      }
  }
  for (int at = 0; at < planes * n * n; at++) {
    double want = 0;
    for (int s = 0; s < n; s++) want += old[at / n * n + s] * b[s * n + at % n];
    expect("transformed", at, a[at], want);
  }
  for (int at = 0; at < n * n; at++) expect("doubled", at, doubled[at], 2 * b[at]);
}

// The result overwrites the rows that are still to be read, so they must run in order.
static void overlapping(double *c, const double *a) {
  enum { n = 31 };
#pragma acc kernels copy(c[0 : n * n])
  for (int i = 0; i < n; i++) // test-launches: serial-fallback (c is a)
    for (int j = i; j < n; j++) {
      double sum = 0;
#pragma acc loop seq
      for (int k = 0; k < n; k++) sum += a[k * n + i] * a[k * n + j];
      c[i * n + j] = (long)sum % 7;
    }
}

static void in_place(void) {
  enum { n = 31 };
  FILLED(double, a, n * n);
  FILLED(double, want, n * n);
  for (int at = 0; at < n * n; at++) want[at] = a[at];
  overlapping(a, a);
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += want[k * n + i] * want[k * n + j];
      want[i * n + j] = (long)sum % 7;
    }
  for (int at = 0; at < n * n; at++) expect("in place", at, a[at], want[at]);
}

// On the diagonal, which the nest leaves out, the divisor would be zero.
static void quotients(int n, int p) {
  FILLED(int, a, n * p);
  FILLED(int, c, n * n);
  for (int at = 0; at < n * p; at++) a[at] = at;
#pragma acc parallel loop copyin(a[0 : n * p]) copy(c[0 : n * n])
  for (int i = 0; i < n; i++)
#pragma acc loop
    for (int j = i + 1; j < n; j++) {
      int sum = 0;
      for (int k = 0; k < p; k++) sum += 100000 / (a[j * p + k] - a[i * p + k]);
      c[i * n + j] = sum;
    }
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      expect("quotients", i * n + j, c[i * n + j], 100000 / ((j - i) * p) * p);
}

// Two empty loops make no batch, although the product of their bounds is positive.
static void no_batch(int first, int second) {
  FILLED(double, a, 1600);
  FILLED(double, c, 1600);
  for (int at = 0; at < 1600; at++) c[at] = -1;
#pragma acc parallel loop collapse(4) copyin(a[0 : 1600]) copy(c[0 : 1600])
  for (int u = 0; u < first; u++)
    for (int v = 0; v < second; v++)
      for (int i = 0; i < 40; i++)
        for (int j = 0; j < 40; j++) {
          double sum = 0;
          for (int k = 0; k < 40; k++) sum += a[i * 40 + k] * a[k * 40 + j];
          c[(u * second + v) * 1600 + i * 40 + j] = sum;
        }
  for (int at = 0; at < 1600; at++) {
    double want = 0;
    for (int k = 0; k < 40; k++) want += a[at / 40 * 40 + k] * a[k * 40 + at % 40];
    expect("no batch", at, c[at], first > 0 ? want : -1);
  }
}

int main(void) {
  upper(400, 331, 19);
  upper(130, 420, 34);
  upper(3, 0, 19);
  lower(333, 18, 40, 3);
  lower(5, 0, 0, 3);
  guarded(301, 17);
  tables(299, 19);
  ordered(1411, 70, 0.7);
  batched(5, 9, 0);
  batched(5, 9, 1);
  tall(11521, 10, 12);
  tall(3100, 33, 35);
  transformed(46);
  in_place();
  quotients(331, 19);
  no_batch(1, 1);
  no_batch(-1, -2);
  return failures != 0;
}
