// What a condition guards must not trap: neither where the host computes the trip counts of loops
// that are never reached, nor in a kernel on the cores.
// RUN: gwcc -O0 -Ktrap=fp -acc=emu,multicore %s -o %t.0 -lm
// RUN: gwcc -O2 -Ktrap=fp -acc=emu,multicore %s -o %t.2 -lm
// RUN: env ACC_DEVICE_TYPE=emu %t.0
// RUN: env ACC_DEVICE_TYPE=emu %t.2
// RUN: env ACC_DEVICE_TYPE=multicore %t.0
// RUN: env ACC_DEVICE_TYPE=multicore %t.2
#define _GNU_SOURCE
#include <assert.h>
#include <fenv.h>
#include <limits.h>
#include <math.h>

enum { N = 100 };
static int a[N];

#define COUNT(name, type, guard, bound)                                                            \
  __attribute__((noinline)) static int name(type x, type y) {                                      \
    _Pragma("acc parallel loop copyout(a)") for (int i = 0; i < N; i++) {                          \
      int trips = 0;                                                                               \
      if (guard)                                                                                   \
        _Pragma("acc loop reduction(+:trips)") for (long j = 0; j < (bound); j++) trips += j % 2;  \
      a[i] = trips;                                                                                \
    }                                                                                              \
    return a[N - 1];                                                                               \
  }

COUNT(quotient, int, y > 0, x / y)
COUNT(leftOver, int, y > 0, x % y)
COUNT(varying, long, y > 0, (x + i) / y)
COUNT(steps, double, y > 0, (int)(x / y))
COUNT(converted, float, x < y, (int)x)

__attribute__((noinline)) static double guardedArithmetic(double zero) {
  double x[N], sum = 0, most = 0, least = 1;
  for (int i = 0; i < N; i++)
    x[i] = i % 2 ? 4 : -zero;
#pragma acc parallel loop reduction(+ : sum) reduction(max : most) reduction(min : least)
  for (int i = 0; i < N; i++) {
    const double inverse = x[i] > 0 ? 1 / x[i] : 0;
    sum += inverse + (x[i] > 1 ? sqrt(x[i] - 3) : 0);
    if (zero > 0 && 1 / zero > 1)
      sum += 1;
    most = fmax(most, inverse);
    least = fmin(least, inverse);
  }
  assert(most == 0.25 && least == 0);
  return sum;
}

int main(int count, char **words) {
  const int zero = count - 1;
  assert(guardedArithmetic(zero) == 1.25 * N / 2);
  assert(quotient(40, 2) == 10 && quotient(1, zero) == 0 && quotient(INT_MIN, zero - 1) == 0);
  assert(leftOver(40, 30) == 5 && leftOver(1, zero) == 0 && leftOver(INT_MIN, zero - 1) == 0);
  assert(varying(1, 5) == 10 && varying(1, zero) == 0 && varying(LONG_MIN, zero - 1) == 0);
  assert(steps(5, 0.25) == 10 && steps(5, zero) == 0 && steps(zero, zero) == 0);
  assert(converted(20, 30) == 10 && converted(1e30F, zero) == 0);
  assert(!fetestexcept(FE_DIVBYZERO | FE_INVALID));
  assert((__builtin_ia32_stmxcsr() & 0x200) == 0); // Division by zero still traps.
  return 0;
}
