// However a maximum or minimum is written, threads treat NaNs as the serial loop does.
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 8, COLUMNS = 125, N = ROWS * COLUMNS };
static double a[N], b[N];
static int failures;

// Runs the statements in order, and then under the directive, which must give the same.
#define COMPARE(directive, result, ...)                                                            \
  {                                                                                                \
    m = start;                                                                                     \
    memcpy(b, a, sizeof a);                                                                        \
    __VA_ARGS__                                                                                    \
    const double serial = result, stored = b[7];                                                   \
    m = start;                                                                                     \
    memcpy(b, a, sizeof a);                                                                        \
    _Pragma(directive) __VA_ARGS__ expect(__func__, #result, data, result, serial);                \
    expect(__func__, "b", data, b[7], stored);                                                     \
  }

#define FORM(name, type, step)                                                                     \
  static void name(double start, const char *data) {                                               \
    type m;                                                                                        \
    double rows[ROWS];                                                                             \
    COMPARE("acc kernels", m, for (int i = 0; i < N; i++) {                                        \
      type x = a[i];                                                                               \
      b[i] += 1;                                                                                   \
      step;                                                                                        \
    })                                                                                             \
    COMPARE("acc kernels", rows[ROWS - 1], for (int row = 0; row < ROWS; row++) {                  \
      type m = start;                                                                              \
      for (int i = 0; i < COLUMNS; i++) {                                                          \
        type x = a[row * COLUMNS + i];                                                             \
        step;                                                                                      \
      }                                                                                            \
      rows[row] = m;                                                                               \
    })                                                                                             \
    /* The loop overwrites what it has searched. */                                                \
    COMPARE("acc parallel loop", -m, for (int row = 0; row < ROWS; row++) {                        \
      for (int i = 0; i < COLUMNS; i++) {                                                          \
        type x = b[row * COLUMNS + i];                                                             \
        b[row * COLUMNS + i] = 100 - x;                                                            \
        step;                                                                                      \
      }                                                                                            \
    })                                                                                             \
  }

static void expect(const char *form, const char *what, const char *data, double found,
                   double serial) {
  if (found != serial && !(isnan(found) && isnan(serial))) {
    printf("%s, %s, %s: %g and not %g\n", form, what, data, found, serial);
    failures++;
  }
}

FORM(test_first, double, if (x > m) m = x)
FORM(new_first, float, m = x < m ? x : m)
FORM(library, double, m = fmax(m, x))
FORM(old_first, double, m = m > x ? m : x) // test-launches: parallel serial (a NaN repeats the search in order)
FORM(negated, float, if (!(x >= m)) m = x) // test-launches: parallel serial (a NaN repeats the search in order)
FORM(masked, double, if (i % 3 && !(x <= m)) m = x) // test-launches: parallel serial (a NaN repeats the search in order)
FORM(masked_first, double, if (b[i] != 7 && a[i] > m) m = a[i])
FORM(old_and_new, double, const double old = b[i]; if (a[i] > 3) b[i] = x; x = b[i] - old; // test-launches: parallel serial (a NaN repeats the search; the last nest is in order)
     m = m > x ? m : x)
FORM(mixed, double, m = fmin(m, x); if (x / 2 < m) m = x / 2) // test-launches: parallel serial (a NaN repeats the search in order)
FORM(through_scratch, double, double v[40]; for (int k = 0; k < 40; k++) v[k] = x + k; // test-launches: parallel serial (a NaN repeats the search in order)
     x = v[i % 40]; m = m < x ? m : x)

static void all(double start, const char *data) {
  test_first(start, data);
  new_first(start, data);
  library(start, data);
  old_first(start, data);
  negated(start, data);
  masked(start, data);
  masked_first(start, data);
  old_and_new(start, data);
  mixed(start, data);
  through_scratch(start, data);
}

// Each search needs private data of its own.
static void with_privates(int width) {
  double m = 0, pair[2], *part = pair;
  memcpy(b, a, sizeof a);
#pragma acc parallel loop copy(m) private(part[0:width]) // test-launches: parallel serial (a NaN repeats the search in order)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < width; k++) part[k] = b[i] + k;
    m = m > part[i % width] ? m : part[i % width];
    b[i] = 0;
  }
  double serial = -INFINITY;
  for (int i = N - 4; i < N; i++) serial = fmax(serial, a[i] + i % width);
  expect(__func__, "m", "a section", m, serial);

  m = 0;
#pragma acc parallel loop gang copy(m) // test-launches: parallel one-gang (m depends on the order of the gang loop)
  for (int i = 0; i < N; i++) {
    double sums[2] = {0, 0};
#pragma acc loop vector reduction(+:sums)
    for (int k = 0; k < 8; k++) sums[k % 2] += a[i] * 0 + 1;
    m = m > sums[0] ? m : sums[0];
  }
  expect(__func__, "m", "an array reduction", m, 4);
}

static void fill(double value) {
  for (int i = 0; i < N; i++)
    a[i] = value;
}

int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = i * 37 % 101 - 50;
  all(0, "numbers");
  all(NAN, "a NaN to start with");
  a[N - 5] = NAN;
  all(0, "one NaN");
  with_privates(2);
  a[N - 1] = NAN;
  all(0, "a NaN at the end");
  fill(NAN);
  all(0, "only NaNs");
  all(NAN, "only NaNs, from the start");
  fill(-INFINITY);
  all(NAN, "the least of numbers after a NaN");
  return failures;
}
