// Sums over rows whose lengths are data: empty, reversed, and on both sides of what a group takes
// at once. The terms are small whole numbers, so the order of the additions cannot show.
#include <limits.h>
#include <stdio.h>

enum { ROWS = 141, ENTRIES = 300, WIDTH = 23 };

static int first[ROWS], end[ROWS], column[ENTRIES], bad;
static double value[ENTRIES], x[WIDTH], y[ROWS];

static double sum_of(int r, int base) {
  double sum = 0;
  for (int k = first[r]; k < end[r]; k++) sum += value[k - base] * x[column[k - base]];
  return sum;
}

static void expect(const char *what, int r, double got, double want) {
  if (got != want && bad++ < 10) printf("%s: row %d has %g, not %g\n", what, r, got, want);
}

static void multiply(int base) {
#pragma acc parallel loop
  for (int r = 0; r < ROWS; r++) {
    double sum = 0;
#pragma acc loop reduction(+ : sum)
    for (int k = first[r]; k < end[r]; k++) sum += value[k - base] * x[column[k - base]];
    y[r] = sum;
  }
  for (int r = 0; r < ROWS; r++) expect("product", r, y[r], sum_of(r, base));
}

// The groups of a warp go different ways, and all meet again for the total.
static void multiply_some(int base) {
  double total = 0, want = 0;
#pragma acc parallel loop vector_length(4) reduction(+ : total)
  for (int r = 0; r < ROWS; r++) {
    double sum = 1;
    if (r % 19 != 3) {
#pragma acc loop vector reduction(+ : sum)
      for (int k = first[r]; k < end[r]; k++) sum += value[k - base] * x[column[k - base]];
    }
    y[r] = sum;
    total += sum;
  }
  for (int r = 0; r < ROWS; r++) {
    expect("some", r, y[r], 1 + (r % 19 != 3 ? sum_of(r, base) : 0));
    want += y[r];
  }
  expect("total", 0, total, want);
}

int main(void) {
  static const int bases[] = {0, -150, INT_MAX - ENTRIES};
  for (int k = 0; k < ENTRIES; k++) value[k] = k * 7 % 11 - 3, column[k] = k * 5 % WIDTH;
  for (int i = 0; i < WIDTH; i++) x[i] = i % 7 + 1;
  for (int each = 0; each < 3; each++) {
    const int base = bases[each];
    for (int r = 0; r < ROWS; r++) end[r] = base + ENTRIES - 3 - r % 5, first[r] = end[r] - (r - 3);
    first[1] = INT_MAX, end[1] = INT_MIN;
    multiply(base);
    multiply_some(base);
  }
  return bad != 0;
}
