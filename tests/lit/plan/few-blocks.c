// Only a kernel of one loop, with many loads, gets a copy that may take all the registers.
// REQUIRES: toolkit
// RUN: gwcc -acc=gpu -fast -gpu=cc90,keep %s -o %t && FileCheck %s --implicit-check-not='.entry' --implicit-check-not=minnctapersm < %t.ptx
#define FOUR(k) a[at[i] + k * n] * a[at[i] + (k + 1) * n] + a[at[i] + (k + 2) * n] * a[at[i] + (k + 3) * n]
#define MANY FOUR(0) + FOUR(4) + FOUR(8) + FOUR(12) + FOUR(16)

// CHECK-DAG: .entry list_{{[0-9]+}}_gpu(
// CHECK-DAG: .entry list_{{[0-9]+}}_gpu$few(
// CHECK-DAG: .minnctapersm 1
void list(int n, double *restrict b, const double *restrict a, const int *restrict at) {
#pragma acc parallel loop present(a, b, at)
  for (int i = 0; i < n; i++)
    b[i] = MANY;
}

// CHECK-DAG: .entry light_{{[0-9]+}}_gpu(
void light(int n, double *restrict b, const double *restrict a) {
#pragma acc parallel loop present(a, b)
  for (int i = 0; i < n; i++)
    b[i] = a[i];
}

// CHECK-DAG: .entry plane_{{[0-9]+}}_gpu(
void plane(int n, double *restrict b, const double *restrict a, const int *restrict at) {
#pragma acc parallel loop collapse(2) present(a, b, at)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      b[j * n + i] = j + MANY;
}

int main(void) {}
