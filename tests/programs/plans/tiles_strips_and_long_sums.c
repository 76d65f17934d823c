// Nests that get a schedule of their own when their sizes suit it. The data are small integers, so
// every order of summing gives the serial result. Each size leaves a ragged edge.
#include <stdio.h>
#include <stdlib.h>

static int failures;
static void expect(const char *what, long index, double got, double want) {
  if (got != want && failures++ < 10)
    printf("%s[%ld] is %g, not %g\n", what, index, got, want);
}
#define FILLED(type, name, count)                                                                  \
  type *name = malloc(sizeof(type) * (count));                                                     \
  for (long at = 0; at < (count); at++)                                                            \
  name[at] = (at * 7 + at / 13 + __LINE__) % 11

static void product(int n, int m, int p) {
  FILLED(double, a, n * p);
  FILLED(double, b, p * m);
  FILLED(double, c, n * m + 1);
  const double beyond = c[n * m];
#pragma acc kernels copy(c[0 : n * m + 1])
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) c[i * m + j] = i - j;
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++) c[i * m + j] += 3 * a[i * p + k] * b[k * m + j];
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double want = i - j;
      for (int k = 0; k < p; k++) want += 3 * a[i * p + k] * b[k * m + j];
      expect("product", i * m + j, c[i * m + j], want);
    }
  expect("beyond", 0, c[n * m], beyond);
}

// A batch of distances, with both operands along the inner loop and two results.
static void distances(int batch, int n, int p) {
  FILLED(float, x, batch * n * p);
  FILLED(short, y, n * p);
  FILLED(float, d, batch * n * n);
#pragma acc parallel loop collapse(3)
  for (int s = 0; s < batch; s++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float sum = 0, least = 99;
        for (int k = 0; k < p; k++) {
          const float gap = x[(s * n + i) * p + k] - y[j * p + k] + k;
          sum += gap * gap;
          least = gap < least ? gap : least;
        }
        d[(s * n + j) * n + i] = sum + least;
      }
  for (int at = 0; at < batch * n * n; at++) {
    float sum = 0, least = 99;
    for (int k = 0; k < p; k++) {
      const float gap = x[(at / n / n * n + at % n) * p + k] - y[at / n % n * p + k] + k;
      sum += gap * gap;
      least = gap < least ? gap : least;
    }
    expect("distance", at, d[at], sum + least);
  }
}

static void pairs(int n, int m) {
  FILLED(float, x, n + m);
  FILLED(int, mass, m);
  FILLED(float, force, n);
#pragma acc kernels
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++)
      if (i != j) sum += (x[j] - x[i]) * mass[j];
    force[i] = sum;
  }
  for (int i = 0; i < n; i += 97) {
    float sum = 0;
    for (int j = 0; j < m; j++) sum += (x[j] - x[i]) * mass[j];
    expect("force", i, force[i], sum);
  }
}

// Each column is a recurrence, down and then up.
static void sweeps(int n, int m) {
  FILLED(int, a, n * m);
  FILLED(int, want, n * m);
  for (int at = 0; at < n * m; at++) want[at] = a[at];
#pragma acc kernels
  {
    for (int i = 1; i < n; i++)
      for (int j = 0; j < m; j++) a[i * m + j] += a[(i - 1) * m + j] % 7;
    for (int i = n - 2; i >= 0; i--)
      for (int j = 0; j < m; j++) a[i * m + j] -= a[(i + 1) * m + j] % 5;
  }
  for (int at = m; at < n * m; at++) want[at] += want[at - m] % 7;
  for (int at = (n - 1) * m - 1; at >= 0; at--) want[at] -= want[at + m] % 5;
  for (int at = 0; at < n * m; at++) expect("swept", at, a[at], want[at]);
}

static void sums(int few, int many) {
  FILLED(int, a, few * many);
  FILLED(long, rows, few);
  FILLED(long, columns, few);
  for (int pass = 0; pass < 2; pass++) {
#pragma acc kernels
    for (int i = 0; i < few; i++) {
      rows[i] = i;
      for (int j = 0; j < many; j++) rows[i] += a[i * many + j];
    }
#pragma acc kernels
    {
      for (int i = 0; i < few; i++) columns[i] = 1;
      for (int j = 0; j < many; j++)
        for (int i = 0; i < few; i++) columns[i] += a[j * few + i];
    }
  }
  for (int i = 0; i < few; i++) {
    long row = i, column = 1;
    for (int j = 0; j < many; j++) row += a[i * many + j], column += a[j * few + i];
    expect("row", i, rows[i], row);
    expect("column", i, columns[i], column);
  }
}

static void narrow(int n, int skipped) {
  FILLED(unsigned char, bytes, n + skipped);
  FILLED(short, words, n);
  const unsigned char *from = bytes + skipped;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) words[i] = from[i] * 100 + i % 3;
  for (int i = 0; i < n; i++) expect("word", i, words[i], from[i] * 100 + i % 3);
}

static void transpose(int n, int m) {
  FILLED(double, a, n * m);
  FILLED(double, b, n * m);
#pragma acc kernels
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) b[j * n + i] = a[i * m + j];
  for (int at = 0; at < n * m; at++) expect("transposed", at, b[at], a[at % n * m + at / n]);
}

int main(void) {
  product(25347, 49, 17);
  product(6339, 50, 17);
  product(259, 323, 27);
  product(9, 700, 3);
  distances(100, 97, 17);
  distances(100, 49, 17);
  distances(3, 131, 17);
  pairs(30750, 531);
  sweeps(37, 1100);
  sweeps(1, 20);
  sums(3, 20011);
  sums(301, 1031);
  narrow(300007, 0);
  narrow(300007, 3);
  transpose(75, 101);
  return failures != 0;
}
