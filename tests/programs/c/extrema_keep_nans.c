// Where a serial maximum or minimum ends with a NaN, so does the parallel one.
#include <math.h>
#include <stdio.h>

enum { ROWS = 8, COLUMNS = 125, N = ROWS * COLUMNS };
static double a[N];
static int failures;

#define FORM(name, type, step)                                                                     \
  static void name(double start, const char *data) {                                               \
    type m = start;                                                                                \
    double rows[ROWS];                                                                             \
    _Pragma("acc kernels") for (int i = 0; i < N; i++) {                                           \
      type x = a[i];                                                                               \
      step;                                                                                        \
    }                                                                                              \
    const type parallel = m;                                                                       \
    _Pragma("acc kernels") for (int row = 0; row < ROWS; row++) {                                  \
      type m = start;                                                                              \
      for (int i = 0; i < COLUMNS; i++) {                                                          \
        type x = a[row * COLUMNS + i];                                                             \
        step;                                                                                      \
      }                                                                                            \
      rows[row] = m;                                                                               \
    }                                                                                              \
    m = start;                                                                                     \
    for (int i = 0; i < N; i++) {                                                                  \
      type x = a[i];                                                                               \
      step;                                                                                        \
    }                                                                                              \
    expect(#name, data, parallel, m);                                                              \
    m = start;                                                                                     \
    for (int i = N - COLUMNS; i < N; i++) {                                                        \
      type x = a[i];                                                                               \
      step;                                                                                        \
    }                                                                                              \
    expect(#name, data, rows[ROWS - 1], m);                                                        \
  }

static void expect(const char *form, const char *data, double found, double serial) {
  if (found != serial && !(isnan(found) && isnan(serial))) {
    printf("%s, %s: %g and not %g\n", form, data, found, serial);
    failures++;
  }
}

FORM(test_first, double, if (x > m) m = x)
FORM(new_first, float, m = x < m ? x : m)
FORM(library, double, m = fmax(m, x))
FORM(old_first, double, m = m > x ? m : x)
FORM(negated, float, if (!(x >= m)) m = x)

static void ignoring(double start, const char *data) {
  test_first(start, data);
  new_first(start, data);
  library(start, data);
}

static void all(double start, const char *data) {
  ignoring(start, data);
  old_first(start, data);
  negated(start, data);
}

int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = i * 37 % 101 - 50;
  all(0, "numbers");
  ignoring(NAN, "a NaN to start with");
  a[N - 20] = NAN;
  ignoring(0, "one NaN");
  a[N - 1] = NAN;
  all(0, "a NaN at the end");
  for (int i = 0; i < N; i++)
    a[i] = NAN;
  all(0, "only NaNs");
  all(NAN, "only NaNs, from the start");
  return failures;
}
