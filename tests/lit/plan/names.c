// Reports use the user's names, without the digits that LLVM adds to one that is taken.
// RUN: gwcc -acc=emu -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s

// CHECK-LABEL: thomas:
// CHECK: [[#@LINE+6]], Loop carried dependence of d prevents
// CHECK: [[#@LINE+7]], Loop carried dependence of d prevents
void thomas(int n, int m, double *restrict d, const double *restrict c) {
#pragma acc kernels
  for (int j = 0; j < m; j++) {
    // Forward, and then backward.
    for (int i = 1; i < n; i++)
      d[j * n + i] -= c[i] * d[j * n + i - 1];
    for (int i = n - 2; i >= 0; i--)
      d[j * n + i] -= c[i] * d[j * n + i + 1];
  }
}

// CHECK-LABEL: twice:
// CHECK: Generating implicit reduction(+:sum){{$}}
// CHECK-DAG: Generating implicit reduction(+:sum){{$}}
// CHECK-DAG: Generating implicit reduction(+:sum2){{$}}
void twice(int n, double *restrict a, double *restrict b) {
#pragma acc parallel loop gang
  for (int j = 0; j < n; j++) {
    double sum = 0;
#pragma acc loop vector
    for (int i = 0; i < n; i++)
      sum += a[j * n + i];
    b[j] = sum;
  }
#pragma acc parallel loop gang
  for (int j = 0; j < n; j++) {
    double sum = 0, sum2 = 0;
#pragma acc loop vector
    for (int i = 0; i < n; i++)
      sum += a[j * n + i], sum2 += a[i];
    b[j] = sum * sum2;
  }
}

// CHECK-LABEL: scan:
// CHECK: Loop carried dependence of partial prevents
void scan(int n, double *restrict b) {
#pragma acc kernels loop independent
  for (int j = 0; j < n; j++) {
    double partial[n];
    partial[0] = partial[1] = j;
    for (int i = 2; i < n; i++)
      partial[i] = partial[i - 2] + i;
    b[j] = partial[n - 1];
  }
}
