// One restrict pointer spares the test for overlap, unless another may be derived from it.
// RUN: gwcc -acc=emu -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=overlap

// CHECK-LABEL: written:
void written(int n, const float *a, const float *b, float *restrict to) {
#pragma acc data copyin(a[0:n], b[0:n]) copyout(to[0:n])
#pragma acc kernels
  for (int i = 0; i < n; ++i) to[i] = a[i] + b[i];
}

// CHECK-LABEL: only_read:
void only_read(int n, const float *restrict from, float *to) {
#pragma acc kernels
  for (int i = 0; i < n; ++i) to[i] = from[i + 1];
}

// CHECK-LABEL: chosen:
// CHECK: test for overlap of from,to
void chosen(int n, const float *from, float *restrict to) {
  if (!from)
    from = to + 1;
#pragma acc kernels
  for (int i = 0; i < n; ++i) to[i] = from[i];
}

#include <stdlib.h>

// CHECK-LABEL: allocated:
float allocated(int n, const float *from) {
  float *restrict to;
  if (!(to = malloc(n * sizeof(float))))
    return 0;
#pragma acc kernels
  for (int i = 0; i < n; ++i) to[i] = from[i];
  return to[0];
}

// CHECK-LABEL: assigned_together:
// CHECK: test for overlap of from,to
void assigned_together(int n) {
  float *restrict to;
  float *from = to = malloc((n + 1) * sizeof(float));
#pragma acc kernels
  for (int i = 0; i < n; ++i) to[i + 1] = from[i];
}
