// Which nests are fused, and which must not be.
// RUN: gwcc -acc=emu -w -c %s -o %t.o -Minfo=accel 2>&1 | FileCheck %s --implicit-check-not=fused --implicit-check-not=joined
// RUN: gwcc -acc=emu -w -c %s -o %t.o --print-after=join 2>&1 | FileCheck %s --check-prefix=PLAN
// RUN: gwcc -acc=emu -gpu=nofuse -w -c %s -o %t.o -Minfo=accel 2>&1 | not grep 'fused\|joined'
// RUN: gwcc -acc=multicore -w -c %s -o %t.o -Minfo=accel 2>&1 | not grep 'fused\|joined'
// RUN: gwcc -acc=gpu -gpu=keep -w %s -o %t && FileCheck %s --check-prefix=PTX < %t.ptx
#include <math.h>
#include <openacc.h>

#define ARRAYS double *restrict a, double *restrict b, double *restrict t

// CHECK-LABEL: scratch:
// PTX-LABEL: .entry scratch_{{[0-9]+}}_gpu_fused
// PTX: mul.rn.f64
void scratch(int n, ARRAYS) {
  // PLAN: fused, if it is on a GPU and t was absent
  // PLAN-NEXT: kernel at line [[#@LINE+9]]
  // PLAN: not fused
  // PLAN-NEXT: kernel at line [[#@LINE+6]]
  // PLAN: kernel at line [[#@LINE+6]]
  // CHECK: Loops are not fused if t is already present
  // CHECK: Loop fused into the loop at line [[#@LINE+4]], which computes t for itself
#pragma acc kernels create(t[0:n])
  {
    for (int i = 0; i < n; i++) t[i] = a[i] * a[i];
    for (int i = 1; i < n; i++) b[i] = t[i] - t[i - 1];
  }
}

// CHECK-LABEL: same_extents:
void same_extents(int n, ARRAYS) {
  // CHECK: Loops are not fused if t is already present
  // CHECK: The elements of t stay in registers
  // CHECK: Loop fused with the loop at line [[#@LINE+3]]
#pragma acc kernels create(t[0:n])
  {
    for (int i = 0; i < n; i++) t[i] = a[i] * b[i];
    for (int i = 0; i < n; i++) a[i] = t[i] + 1;
  }
}

// CHECK-LABEL: constructs:
void constructs(int n, double *restrict a, double *restrict b) {
  double *t = acc_malloc(n * sizeof *t);
  // CHECK: Loop fused into the loop at line [[#@LINE+5]], which computes t for itself
  // CHECK: Construct joined to the one at line [[#@LINE+1]]
#pragma acc parallel loop present(a) deviceptr(t)
  for (int i = 0; i < n; i++) t[i] = a[i] * a[i];
#pragma acc parallel loop present(b) deviceptr(t)
  for (int i = 1; i < n; i++) b[i] = t[i] - t[i - 1];
  acc_free(t);
}

// CHECK-LABEL: must_not:
double must_not(int n, ARRAYS) {
#pragma acc kernels // The caller can read t.
  {
    for (int i = 0; i < n; i++) t[i] = a[i] * a[i];
    for (int i = 1; i < n; i++) b[i] = t[i] - t[i - 1];
  }
#pragma acc kernels create(t[0:n]) // Its operand changes.
  {
    for (int i = 0; i < n; i++) t[i] = a[i] * a[i];
    for (int i = 1; i < n; i++) a[i] = t[i] - t[i - 1];
  }
#pragma acc kernels create(t[0:n]) // It is dear to compute.
  {
    for (int i = 0; i < n; i++) t[i] = exp(sin(a[i])) / cos(a[i]);
    for (int i = 1; i < n; i++) b[i] = t[i] - t[i - 1];
  }
#pragma acc kernels create(t[0:n]) // Each element is read many times.
  {
    for (int i = 0; i < n; i++) t[i] = a[i] * a[i];
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) b[j * n + i] = t[i];
  }
  double sum = 0;
#pragma acc kernels create(t[0:n]) // The sum would take another order.
  {
    for (int i = 0; i < n; i++) t[i] = a[i] * a[i];
    for (int i = 0; i < n; i++) sum += t[i];
  }
#pragma acc parallel loop copy(a[0:n]) // Data moves between the constructs.
  for (int i = 0; i < n; i++) a[i] += 1;
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i < n; i++) a[i] *= 2;
  return sum;
}

// CHECK-LABEL: columns:
void columns(int n, ARRAYS) {
  // PLAN: region at line [[#@LINE+8]]
  // PLAN-NEXT: kernel at line
  // PLAN-NEXT: simt: split
  // PLAN: kernel at line
  // PLAN-NEXT: simt: grid
  // PLAN-NEXT: loop at line [[#@LINE+4]]: block.x thread.x
  // PLAN-NEXT: loop at line [[#@LINE+6]]: block.y thread.y
  // CHECK: The scalar sum is expanded to an array
#pragma acc parallel loop gang vector
  for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += a[i * n + j];
    for (int i = 0; i < n; i++) a[i * n + j] -= sum / n;
    t[j] = sum;
  }
}

int main(void) {}
