// RUN: gwcc -acc=emu -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s --match-full-lines

// CHECK-LABEL: mirror:
// CHECK-NOT: {{.*}}run-time test{{.*}}
// CHECK: [[#@LINE+4]], Loop is parallelizable
// CHECK: [[#@LINE+4]], Loop is parallelizable
void mirror(int n, double *restrict a) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) a[i * n + j] = a[j * n + i];
}

// CHECK-LABEL: eliminate:
// CHECK: Generating run-time test of subscripts
// CHECK-NEXT: [[#@LINE+3]], Loop is parallelizable
void eliminate(int n, int k, double *restrict a) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    if (i != k)
      for (int j = k + 1; j < n; j++) a[i * n + j] -= a[i * n + k] * a[k * n + j];
}

// CHECK-LABEL: red:
// CHECK: [[#@LINE+3]], Loop is parallelizable
void red(int n, int m, double u[n][m]) {
#pragma acc kernels
  for (int i = 1; i < n - 1; i++)
    for (int j = 1 + i % 2; j < m - 1; j += 2) u[i][j] = u[i - 1][j] + u[i][j + 1];
}

// CHECK-LABEL: interior:
// CHECK-DAG: {{.*}}Generating implicit copyin(from[:n][1:m-2]) [if not already present]
// CHECK-DAG: {{.*}}Generating implicit copyout(to[1:n-2][1:m-2]) [if not already present]
double from[100][200], to[100][200];
void interior(int n, int m) {
#pragma acc kernels
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) to[i][j] = from[i - 1][j] + from[i + 1][j];
}

// CHECK-LABEL: edges:
// CHECK: Generating implicit copyin(b[:n]) [if not already present]
// CHECK-NEXT: Generating implicit copyin(c[:]) [if not already present]
void edges(int n, double *a, const double *b, const double *c) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    a[i] = (i > 0 ? b[i - 1] : 0) + (i < n - 1 ? b[i + 1] : 0) + c[(i + 1) % n];
}

// CHECK-LABEL: sweep:
// CHECK: [[#@LINE+6]], Loop interchanged with the sequential loop at line [[#@LINE+5]]
// CHECK: [[#@LINE+5]], #pragma acc loop gang, vector /* blockIdx.x threadIdx.x */
// CHECK-NEXT: [[#@LINE+3]], #pragma acc loop seq
void sweep(int n, double *a) {
#pragma acc kernels
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n; i++) a[j * n + i] += a[(j - 1) * n + i];
}

// CHECK-LABEL: halves:
// CHECK: [[#@LINE+5]], Loop distributed, so that its parts are scheduled separately
// CHECK-NEXT: Loop is parallelizable
// CHECK-NEXT: Loop carried dependence of total prevents parallelization
void halves(int n, double *square, double *total, const double *x) {
#pragma acc kernels
  for (int i = 1; i < n; i++) {
    square[i] = x[i] * x[i];
    total[i] = total[i - 1] + square[i];
  }
}

// CHECK-LABEL: apply:
// CHECK: [[#@LINE+7]], #pragma acc loop vector {{.*}}
// CHECK-NEXT: Generating implicit reduction(+:y)
// CHECK: [[#@LINE+5]], An element of y is kept in a register
void apply(unsigned n, double *y, const double *a, const double *x) {
#pragma acc kernels
  for (unsigned i = 0; i < n; i++) {
    y[i] = 0;
    for (unsigned j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
  }
}

// CHECK-LABEL: lengths:
// CHECK: {{.*}}Generating implicit create(d[:3]) [if not already present]
// CHECK: [[#@LINE+5]], Generating implicit private(d)
// CHECK-NEXT: Loop is parallelizable
void lengths(int n, double *y, const double *x) {
  double d[3];
#pragma acc kernels
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 3; k++) d[k] = x[3 * i + k] - 1;
    y[i] = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
  }
}

// CHECK-LABEL: opaque:
// CHECK: [[#@LINE+4]], Call with unknown effects prevents parallelization
void elsewhere(double *);
void opaque(int n, double *a) {
#pragma acc kernels copy(a[0 : n])
  for (int i = 0; i < n; i++) elsewhere(a + i);
}

// An iteration that does not set the flag must not store to it.
// CHECK-LABEL: flags:
// CHECK-NOT: {{.*}}kept in a register
void flags(int n, int *restrict failed, const int *restrict a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (!failed[0] && a[i * n + j]) failed[0] = 1;
}

// Sharing out five components would not repay a test that rows do not run into each other.
// CHECK-LABEL: components:
// CHECK-NOT: {{.*}}run-time test{{.*}}
// CHECK: [[#@LINE+4]], #pragma acc loop seq
void components(int n, int plane, double *a) {
#pragma acc parallel loop present(a[0 : 5 * plane])
  for (int i = 0; i < n; i++)
    for (int m = 0; m < 5; m++) a[m * plane + i] = a[m * plane + i + 2 * n] + m;
}
