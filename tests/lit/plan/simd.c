// RUN: gwcc -acc=multicore -O2 -tp=x86-64-v3 -S -emit-llvm %s -o - | FileCheck %s
#include <math.h>

// CHECK-LABEL: define {{.*}} @largest_{{[0-9]+}}_cpu(
// CHECK: @llvm.maxnum.v4f64
double largest(int n, const double *a) {
  double m = 0;
#pragma acc parallel loop reduction(max:m)
  for (int i = 0; i < n; i++)
    m = fmax(m, fabs(a[i]));
  return m;
}

// CHECK-LABEL: define {{.*}} @least_{{[0-9]+}}_cpu(
// CHECK: @llvm.minnum.v8f32
float least(int n, const float *a) {
  float m = 1;
#pragma acc parallel loop reduction(min:m)
  for (int i = 0; i < n; i++)
    if (a[i] < m)
      m = a[i];
  return m;
}

// No subscript is extended from 32 bits in the loop, or tested for wrapping before it.
// CHECK-LABEL: define {{.*}} @smooth_{{[0-9]+}}_cpu(
// CHECK-NOT: vector.scevcheck
// CHECK: vector.body:
// CHECK-NOT: sext
// CHECK: store <4 x double>
void smooth(int n, double *restrict b, const double *restrict a) {
#pragma acc parallel loop
  for (int j = 1; j < n - 1; j++)
    for (int i = 0; i < n; i++)
      b[j * n + i] = a[(j - 1) * n + i] + a[(j + 1) * n + i];
}
