// Sums down columns, and updates that need them, with widths on both sides of a block's. The terms
// are small whole numbers, so the order of the additions cannot show.
#include <stdio.h>
#include <stdlib.h>

static int bad;

static void expect(const char *what, int columns, int at, double got, double want) {
  if (got != want && bad++ < 10) printf("%s of %d columns: [%d] is %g, not %g\n", what, columns, at, got, want);
}

static double entry(int at) { return at * 37 % 11; }

static void centre(int rows, int columns, double *a, double *sums) {
#pragma acc parallel loop copy(a[0:rows * columns], sums[0:columns])
  for (int j = 0; j < columns; j++) {
    double first = a[j], sum = sums[j];
    int largest = 0;
    for (int i = 0; i < rows; i++) {
      sum += a[i * columns + j];
      largest = (int)a[i * columns + j] > largest ? (int)a[i * columns + j] : largest;
    }
    for (int i = 0; i < rows; i++) a[i * columns + j] -= sum + largest + first;
    sums[j] = sum;
  }
}

// Each step has fewer columns left.
static void sweep(int rows, int columns, double *a) {
#pragma acc kernels copy(a[0:rows * columns])
  for (int k = 0; k < 2; k++)
#pragma acc loop independent
    for (int j = k + 1; j < columns; j++) {
      double along = 0;
      for (int i = 0; i < rows; i++) along += a[i * columns + j] - a[i * columns + k];
#pragma acc loop independent
      for (int i = 0; i < rows; i++) a[i * columns + j] -= along;
    }
}

int main(void) {
  static const int shapes[][2] = {{9001, 1}, {2100, 3}, {300, 64}, {257, 67}, {5, 130}};
  for (int shape = 0; shape < 5; shape++) {
    const int rows = shapes[shape][0], columns = shapes[shape][1];
    double *a = malloc(rows * columns * sizeof *a), *want = malloc(rows * columns * sizeof *a), sums[130];
    for (int at = 0; at < rows * columns; at++) a[at] = entry(at), sums[at % columns] = 2;
    centre(rows, columns, a, sums);
    for (int j = 0; j < columns; j++) {
      double sum = 2, largest = 0;
      for (int at = j; at < rows * columns; at += columns) sum += entry(at), largest = entry(at) > largest ? entry(at) : largest;
      expect("sums", columns, j, sums[j], sum);
      for (int at = j; at < rows * columns; at += columns) expect("centre", columns, at, a[at], want[at] = entry(at) - sum - largest - entry(j));
    }
    sweep(rows, columns, a);
    for (int k = 0; k < 2; k++)
      for (int j = k + 1; j < columns; j++) {
        double along = 0;
        for (int i = 0; i < rows; i++) along += want[i * columns + j] - want[i * columns + k];
        for (int i = 0; i < rows; i++) want[i * columns + j] -= along;
      }
    for (int at = 0; at < rows * columns; at++) expect("sweep", columns, at, a[at], want[at]);
    free(a), free(want);
  }
  return bad != 0;
}
