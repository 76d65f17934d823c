// RUN: gwcc -acc=host -O0 -c %s -o %t.o --print-after=atomics 2>&1 | FileCheck %s
double next(void);

// CHECK-LABEL: @product(
// CHECK: [[PRODUCT:%.*]] = fmul double
// CHECK: atomicrmw fadd ptr {{.*}}, double [[PRODUCT]] monotonic
void product(double *x, double a, double b) {
#pragma acc atomic
  *x += a * b;
}

// CHECK-LABEL: @narrow(
// CHECK: atomicrmw fadd ptr {{.*}}, float -1.000000e+00 monotonic
// CHECK: atomicrmw or ptr {{.*}}, i16 4 monotonic
// CHECK: cmpxchg ptr {{.*}} monotonic monotonic
void narrow(float *x, short *s) {
#pragma acc atomic
  *x -= 1.0;
#pragma acc atomic
  *s |= 4;
#pragma acc atomic
  *x += 0.1;
}

// CHECK-LABEL: @ticket(
// CHECK: [[OLD:%.*]] = atomicrmw add ptr {{.*}}, i32 1 monotonic
// CHECK: store i32 [[OLD]], ptr %v
// CHECK: [[SWAPPED:%.*]] = atomicrmw xchg ptr {{.*}}, i32 7 monotonic
// CHECK: store i32 [[SWAPPED]], ptr %v
// CHECK: load atomic i32, ptr {{.*}} monotonic
// CHECK: store atomic i32 {{.*}} monotonic
int ticket(int *x) {
  int v;
#pragma acc atomic capture
  v = (*x)++;
#pragma acc atomic capture
  { v = *x; *x = 7; }
#pragma acc atomic read
  v = *x;
#pragma acc atomic write
  *x = v;
  return v;
}

// The call is made once, outside the loop.
// CHECK-LABEL: @scale(
// CHECK: call double @next()
// CHECK: load atomic i64
// CHECK: atomic.retry:
// CHECK: fmul double
// CHECK: cmpxchg
// CHECK: br i1 {{.*}}, label %atomic.done, label %atomic.retry
void scale(double *x) {
#pragma acc atomic
  *x = *x * next();
}

// CHECK-LABEL: @largest(
// CHECK: atomicrmw fmax
void largest(double *x, double a) {
#pragma acc atomic
  *x = __builtin_fmax(*x, a);
}

// CHECK-LABEL: @rotate(
// CHECK: load atomic i64
// CHECK: @__mulsc3(
// CHECK: cmpxchg ptr {{.*}}, i64
void rotate(_Complex float *x, _Complex float by) {
#pragma acc atomic
  *x *= by;
}
