// A wide counter that is narrowed to `int` has a footprint, which allows for its wrapping.
//
// RUN: gwcc -acc=emu -Minfo=accel %s -o %t 2>&1 | FileCheck %s
// RUN: %t

// CHECK-LABEL: shift:
// CHECK-NOT: is unknown
// CHECK: Generating run-time test for overlap of
static void shift(int *to, const int *from, long first, long n) {
#pragma acc kernels
  for (long i = first; i < first + n; i++)
    to[(int)i] = from[(int)i] + 1;
}

int main(void) {
  enum { n = 200 };
  static int a[n + 1], b[n];
  shift(b, a, 0, n);
  if (b[0] != 1 || b[n - 1] != 1)
    return 1;
  // Each iteration reads what the one before has written.
#pragma acc data copy(a)
  shift(a + 1, a, 1L << 32, n);
  return a[n] != n;
}
