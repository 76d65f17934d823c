// Prefix sums give their serial values, at sizes on both sides of each tile and level of the tree.
// The terms are small whole numbers, so the order of the additions cannot show.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int bad;

static void expect(const char *what, long n, long i, double got, double want) {
  if (got != want && bad++ < 10) printf("%s of %ld: [%ld] is %.17g, not %.17g\n", what, n, i, got, want);
}

static void inclusive(int n, const double *a, double *b) {
  double s = 3, want = 3;
#pragma acc kernels copyin(a[0:n]) copyout(b[0:n])
  for (int i = 0; i < n; i++) { // test-launches: parallel one-gang (the CPU sums in order)
    s = s + a[i];
    b[i] = s;
  }
  for (int i = 0; i < n; i++) expect("inclusive", n, i, b[i], want += a[i]);
  expect("total", n, n, s, want);
}

// Counts become offsets in place, and serial code then reads what other blocks have stored.
static void offsets(int n, const double *a, int *k) {
  int want = 0;
  for (int i = 0; i < n; i++) k[i] = (int)a[i];
#pragma acc kernels copy(k[0:n + 2])
  {
    int s = 0;
    for (int i = 0; i < n; i++) { // test-launches: parallel one-gang (the CPU sums in order)
      int count = k[i];
      k[i] = s;
      s += count;
    }
    k[n] = s;
    k[n + 1] = k[n / 3];
  }
  for (int i = 0; i <= n; want += i < n ? (int)a[i] : 0, i++) expect("offsets", n, i, k[i], want);
  expect("code after", n, n + 1, k[n + 1], k[n / 3]);
}

// Two sums of different types, backwards. One has a condition, and picks an element of `a`.
static void two_sums(int n, const double *a, double *b) {
  float s = 0, want = 0;
  long count = 0, seen = 0;
#pragma acc kernels copyin(a[0:n]) copyout(b[0:n])
  for (int i = n - 1; i >= 0; i--) { // test-launches: parallel one-gang (the CPU sums in order)
    if (a[i] > 1) {
      count++;
      s -= (float)a[i / 2];
    }
    b[i] = count > 2 ? s + a[count - 3] : -1;
  }
  for (int i = n - 1; i >= 0; i--) {
    if (a[i] > 1) seen++, want -= (float)a[i / 2];
    expect("two sums", n, i, b[i], seen > 2 ? want + a[seen - 3] : -1);
  }
  expect("count", n, n, count, seen);
}

static void rows(int m, int n, const double *a, double *b) {
  double totals[m], half = m / (2.0 * m); // A division makes the terms costly.
#pragma acc parallel loop copyin(a[0:m * n]) copyout(b[0:m * n], totals[0:m])
  for (int j = 0; j < m; j++) {
    double s = j;
    for (int i = 0; i < n; i++) {
      s += a[j * n + i] / half;
      b[j * n + i] = s;
    }
    totals[j] = s;
  }
  for (int j = 0; j < m; j++) {
    double want = j;
    for (int i = 0; i < n; i++) expect("rows", n, j * n + i, b[j * n + i], want += 2 * a[j * n + i]);
    expect("total of a row", n, j, totals[j], want);
  }
}

int main(void) {
  enum { MOST = 5376 * 33 + 5 };
  static const int sizes[] = {128, 575, 576, 577, 4031, 4032, 5376, 5377, 7937, 10752, MOST};
  double *a = malloc(MOST * sizeof *a), *b = malloc(MOST * sizeof *b), *c = malloc(MOST * sizeof *c);
  int *k = malloc((MOST + 2) * sizeof *k);
  for (int i = 0; i < MOST; i++) a[i] = (i * 7 + i / 11) % 9 - 3;
  for (unsigned size = 0; size < sizeof sizes / sizeof *sizes; size++) {
    inclusive(sizes[size], a, b);
    offsets(sizes[size], a, k);
    if (sizes[size] < MOST) two_sums(sizes[size], a, b);
  }
  rows(37, 130, a, b);
  rows(5, 1500, a, b);
  rows(3, 11000, a, b);

  // Where rounding does show, it is the same each time, and the total is the last of the sums.
  for (int i = 0; i < 20000; i++) a[i] = 1.0 / (i % 97 + 1);
  for (int pass = 0; pass < 3; pass++) {
    double s = 0, *out = pass ? c : b;
#pragma acc kernels copyin(a[0:20000]) copyout(out[0:20000])
    for (int i = 0; i < 20000; i++) out[i] = s += a[i]; // test-launches: parallel one-gang (the CPU sums in order)
    expect("last sum", 20000, pass, s, out[19999]);
    bad += memcmp(b, out, 20000 * sizeof *b) != 0;
  }
  // So it is where the loop is distributed, with other work between the sum and its store.
  double s = 0;
#pragma acc kernels copyin(a[0:20000]) copyout(b[0:20000], c[0:20000])
  for (int i = 0; i < 20000; i++) { // test-launches: parallel
    s += a[i];
    c[i] = 2 * a[i];
    b[i] = s;
  }
  expect("last sum of a part", 20000, 0, s, b[19999]);
  free(a), free(b), free(c), free(k);
  return bad != 0;
}
