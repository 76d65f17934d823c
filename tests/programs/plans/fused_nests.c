// Fused nests give the results of separate ones, bit for bit, and scratch that somebody can read
// is still written.
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { most = 37 * 37 };
static double a[most], b[most], c[most], scratch[most], want[most];
static int bad;

static void expect(const char *what, int n, const double *got) {
  if (memcmp(got, want, sizeof want) && bad++ < 10) printf("%s of %d is wrong\n", what, n);
}

static void start(void) {
  for (int i = 0; i < most; i++) a[i] = 1 + i * 37 % 101 / 7.0, b[i] = 1 / (3.0 + i % 13), c[i] = want[i] = scratch[i] = -1;
}

static double product(double x, double y) {
  volatile double rounded = x * y;
  return rounded;
}

// If a product were contracted with the difference, the last bits would change.
static void differences(int n, const double *x, const double *y, double *flux, double *out) {
#pragma acc kernels copyin(x[0:most], y[0:most]) create(flux[0:most]) copy(out[0:most])
  {
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) flux[j * n + i] = x[j * n + i] * y[j * n + i];
    for (int j = 1; j < n; j++)
      for (int i = 0; i < n - 1; i++) out[j * n + i] = flux[j * n + i + 1] - flux[(j - 1) * n + i];
  }
}

static void expect_differences(const char *what, int n, const double *got) {
  for (int j = 1; j < n; j++)
    for (int i = 0, at = j * n; i < n - 1; i++, at++) want[at] = product(a[at + 1], b[at + 1]) - product(a[at - n], b[at - n]);
  expect(what, n, got);
}

static void scratch_is_present(int n) {
#pragma acc data copy(scratch)
  differences(n, a, b, scratch, c);
  expect_differences("with present scratch", n, c);
  for (int i = 0; i < most; i++) want[i] = i < n * n ? a[i] * b[i] : -1;
  expect("present scratch", n, scratch);
}

// The second nest overwrites what the first has read.
static void in_place(int n) {
  memcpy(want, a, sizeof a);
  for (int i = 1; i < n - 1; i++) want[i] = product(a[i - 1], b[i - 1]) + product(a[i + 1], b[i + 1]);
#pragma acc kernels create(scratch)
  {
    for (int i = 0; i < n; i++) scratch[i] = a[i] * b[i];
    for (int i = 1; i < n - 1; i++) a[i] = scratch[i - 1] + scratch[i + 1];
  }
  expect("in place", n, a);
}

static void same_extents(int n) {
  for (int i = 0; i < n; i++) want[i] = product(a[i], b[i]) - a[i];
#pragma acc kernels
  {
    for (int i = 0; i < n; i++) scratch[i] = a[i] * b[i];
    for (int i = 0; i < n; i++) c[i] = scratch[i] - a[i];
  }
  expect("same extents", n, c);
}

static void upwind(int n) {
  for (int i = 2; i < n; i++) want[i] = (a[i] > 8 ? product(a[i - 1], b[i]) : -b[i]) - (a[i - 1] > 8 ? product(a[i - 2], b[i - 1]) : -b[i - 1]);
#pragma acc kernels create(scratch)
  {
    for (int i = 1; i < n; i++) {
      double flux = -b[i];
      if (a[i] > 8) flux = a[i - 1] * b[i];
      scratch[i] = flux;
    }
    for (int i = 2; i < n; i++) c[i] = scratch[i] - scratch[i - 1];
  }
  expect("upwind", n, c);
}

// Two constructs, whose scratch the function allocates and frees.
static void constructs(int n) {
  double *flux = acc_malloc(sizeof a), scale = 1;
#pragma acc data copyin(a, b) copy(c) deviceptr(flux)
  {
#pragma acc parallel loop gang num_gangs(n) vector_length(64)
    for (int j = 0; j < n; j++)
#pragma acc loop vector
      for (int i = 0; i < n; i++) {
        scale = b[j * n + i];
        flux[j * n + i] = a[j * n + i] * scale;
      }
#pragma acc parallel loop collapse(2)
    for (int j = 1; j < n; j++)
      for (int i = 0; i < n - 1; i++) c[j * n + i] = flux[j * n + i + 1] - flux[(j - 1) * n + i];
  }
  acc_free(flux);
  expect_differences("constructs", n, c);
}

static void read_later(int n) {
  double *flux = acc_malloc(sizeof a);
#pragma acc data copyin(a, b) copy(c) deviceptr(flux)
  {
#pragma acc parallel loop
    for (int i = 0; i < n; i++) flux[i] = a[i] * b[i];
#pragma acc parallel loop
    for (int i = 1; i < n; i++) c[i] = flux[i] - flux[i - 1];
  }
  acc_memcpy_from_device(scratch, flux, n * sizeof *flux);
  acc_free(flux);
  for (int i = 0; i < n; i++) want[i] = a[i] * b[i];
  expect("read later", n, scratch);
}

static void private_rows(int n) {
  double row[37];
#pragma acc parallel loop gang private(row)
  for (int j = 0; j < n; j++) {
#pragma acc loop vector
    for (int i = 0; i < n; i++) row[i] = a[j * n + i] * b[j * n + i];
#pragma acc loop vector
    for (int i = 1; i < n; i++) c[j * n + i] = row[i] - row[i - 1];
  }
  for (int at = 0; at < n * n; at++)
    if (at % n) want[at] = product(a[at], b[at]) - product(a[at - 1], b[at - 1]);
  expect("private rows", n, c);
}

// The second nest may not run, although its count is `n` if it does.
static void switched_off(int n) {
  long all = n;
  for (int i = 1; i < n; i++) want[i] = (n > 20 ? a[i] * 2 - a[i - 1] * 2 : b[i] - b[i - 1]) + a[i];
#pragma acc kernels create(scratch)
  {
    for (long i = 0; i < all; i++) scratch[i] = b[i];
    long some = n > 20 ? all : 0;
    for (long i = 0; i < some; i++) scratch[i] = a[i] * 2;
    for (long i = 1; i < all; i++) c[i] = scratch[i] - scratch[i - 1] + a[i];
  }
  expect("switched off", n, c);
}

// The operand has ended before the scratch is read, and another array has its place on the stack.
static void ended_operand(int n) {
#pragma acc parallel loop gang
  for (int j = 0; j < n; j++) {
    double row[37];
    {
      double weights[(int)a[j] + 4];
      for (int k = 0; k < 4; k++) weights[k] = 1 << k;
      for (int i = 0; i < n; i++) row[i] = a[j * n + i] * weights[i & 3];
    }
    double shifts[(int)a[j] + 4];
    for (int k = 0; k < 4; k++) shifts[k] = k + j;
    for (int i = 1; i < n; i++) c[j * n + i] = row[i] - row[i - 1] + a[j * n + i] + shifts[i & 3];
  }
  for (int j = 0; j < n; j++)
    for (int i = 1, at = j * n + 1; i < n; i++, at++)
      want[at] = a[at] * (1 << (i & 3)) - a[at - 1] * (1 << ((i - 1) & 3)) + a[at] + ((i & 3) + j);
  expect("ended operand", n, c);
}

// Each construct has its own piece of `c` on the device.
static void pieces(int n) {
  double *x = a, *y = b, *z = c;
#pragma acc enter data copyin(x[0:n], y[0:n], z[0:n])
#pragma acc enter data copyin(z[1000:n])
#pragma acc parallel loop present(x[0:n], z[0:n])
  for (int i = 0; i < n; i++) z[i] = x[i] * 2;
#pragma acc parallel loop present(x[0:n], z[1000:n])
  for (int i = 0; i < n; i++) z[1000 + i] = x[i] * 4;
#pragma acc wait
#pragma acc parallel loop default(present)
  for (int i = 0; i < n; i++) z[i] += y[i];
#pragma acc parallel loop default(present)
  for (int i = 0; i < n; i++) z[1000 + i] -= y[i];
#pragma acc exit data copyout(z[1000:n])
#pragma acc exit data copyout(z[0:n]) delete(x[0:n], y[0:n])
  for (int i = 0; i < n; i++) want[i] = a[i] * 2 + b[i], want[1000 + i] = a[i] * 4 - b[i];
  expect("pieces", n, c);
}

// Only these constructs use the two arrays, but each pass reads what the last has stored.
static void swapped(int n) {
  double *next = malloc(sizeof a), *last = malloc(sizeof a);
  for (int i = 0; i < n; i++) last[i] = i, want[i] = -1 + (2 + 4 + 8) * i;
#pragma acc enter data create(next[0:n]) copyin(last[0:n], c)
  for (int pass = 0; pass < 3; pass++) {
#pragma acc parallel loop present(next[0:n], last[0:n])
    for (int i = 0; i < n; i++) next[i] = last[i] * 2;
#pragma acc parallel loop present(next[0:n], c)
    for (int i = 0; i < n; i++) c[i] += next[i];
    double *other = next;
    next = last, last = other;
  }
#pragma acc exit data delete(next[0:n], last[0:n]) copyout(c)
  free(next), free(last);
  expect("swapped", n, c);
}

// The second pass stores fewer elements than it reads.
static void left_over(int n) {
  double terms[most];
#pragma acc data create(terms) copy(c)
  for (int more = 2; more >= -2; more -= 4) {
#pragma acc kernels
    {
      for (int i = 0; i < n + more; i++) terms[i] = i + more;
      for (int i = 1; i < n; i++) c[i] = terms[i] + terms[i - 1];
    }
  }
  for (int i = 1; i < n; i++) want[i] = 2 * i - 1 + (i < n - 2 ? -2 : 2) + (i - 1 < n - 2 ? -2 : 2);
  expect("left over", n, c);
}

// The host finds the array again through a member, which an atomic load reads as an integer.
static void published(int n) {
  double *terms = calloc(n, sizeof *terms);
  struct { long count; double *data; } shared;
  shared.data = terms;
#pragma acc kernels copy(c)
  {
    for (int i = 0; i < n; i++) terms[i] = a[i] * 2;
    for (int i = 0; i < n; i++) c[i] = terms[i] + 1;
  }
  for (int i = 0; i < n; i++) want[i] = __atomic_load_n(&shared.data, __ATOMIC_RELAXED)[i] + 1;
  free(terms);
  expect("published", n, c);
}

static void absent(int n) {
  differences(n, a, b, scratch, c);
  expect_differences("differences", n, c);
}

int main(void) {
  void (*const tests[])(int) = {absent, scratch_is_present, in_place, same_extents, upwind, constructs, read_later, private_rows,
                                switched_off, ended_operand, pieces, swapped, left_over, published};
  for (unsigned test = 0; test < sizeof tests / sizeof *tests; test++)
    for (int n = 1; n <= 37; n += 18) start(), tests[test](n);
  return bad != 0;
}
