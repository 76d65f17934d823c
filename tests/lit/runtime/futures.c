// A result that feeds the next constructs stays on the device, and the host waits once for them all.
// RUN: gwcc -acc=emu -fast -Minfo=accel %s -o %t 2>&1 | grep 'stays on' | FileCheck %s --check-prefix=INFO --implicit-check-not=Result
// RUN: env GANGWAY_ACC_NOTIFY=5 %t 2>&1 | sed -E 's/^launch.*/launch/; s/^(Implicit )?[wW]ait.*/wait/' | FileCheck %s --match-full-lines
// RUN: gwcc -acc=emu -fast -gpu=nofuse -Minfo=accel %s -o %t.apart 2>&1 | not grep 'stays on'
// RUN: %t.apart 2> %t.want && %t 2> %t.got && diff %t.want %t.got
#include <stdio.h>

enum { N = 300 };
#define EACH for (int i = 0; i < N; i++)

static double step(double *restrict x, double *restrict r, double rr) {
  double xr = 0, next = 0;
  // INFO: Result xr stays on the device; the host takes it after the construct at line [[#@LINE+11]]
#pragma acc parallel loop present(x[0:N], r[0:N]) reduction(+ : xr)
  EACH xr += x[i] * r[i];
  const double alpha = rr / xr;
  // INFO: Result next stays on the device; the host takes it after the construct at line [[#@LINE+7]]
#pragma acc parallel loop present(x[0:N], r[0:N]) reduction(+ : next)
  EACH {
    r[i] -= alpha * x[i];
    next += r[i] * r[i];
  }
  const double beta = next / rr * 3;
#pragma acc parallel loop present(x[0:N], r[0:N])
  EACH x[i] = r[i] * x[i] + beta;
  return next + alpha + beta;
}

// The host needs each of these sums at once: for a loop's bound, for a sum that it might contract,
// and for a variable that others can see.
double seen;
static void needed(double *x) {
  double sum = 0;
#pragma acc parallel loop present(x[0:N]) reduction(max : sum)
  EACH sum = x[i] > sum ? x[i] : sum;
#pragma acc parallel loop present(x[0:N])
  for (int i = 0; i < (sum > 0 ? N : 1); i++)
    x[i] += 1;
}

static void contracted(double *x, double scale) {
  double sum = 0;
#pragma acc parallel loop present(x[0:N]) reduction(+ : sum)
  EACH sum += x[i];
  const double shift = sum * scale + 1;
#pragma acc parallel loop present(x[0:N]) reduction(+ : seen)
  EACH seen += x[i] * shift;
#pragma acc parallel loop present(x[0:N])
  EACH x[i] /= seen;
}

int main(int argc, char **argv) {
  static double x[N], r[N];
  EACH x[i] = 1.0 / (i + 1), r[i] = i % 7;
#pragma acc data copy(x, r)
  {
    double rr = step(x, r, argc);
    // CHECK: step
    // CHECK-NEXT: launch
    // CHECK-NEXT: launch
    // CHECK-NEXT: launch
    // CHECK-NEXT: wait
    fputs("step\n", stderr);
    rr = step(x, r, rr);
    fprintf(stderr, "%a\n", rr);
    needed(x);
    contracted(x, 0.1 * argc);
  }
  fprintf(stderr, "%a %a %a\n", x[0], x[N - 1], seen);
}
