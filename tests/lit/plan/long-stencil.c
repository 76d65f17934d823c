// A thread takes several points of a stencil, unless one point has arithmetic enough to fill its registers.
// RUN: gwcc -O2 -acc=emu -c %s -o %t.o -Minfo=accel 2>&1 | FileCheck %s

#define AROUND(f) (f(u[j - 1][i]) + f(u[j + 1][i]) + f(u[j][i - 1]) + f(u[j][i + 1]) + f(u[j][i]))
#define STEP(x, y) ((y) * (x) + 0.5)
#define STEPS(x, y) STEP(x, STEP(x, STEP(x, STEP(x, STEP(x, STEP(x, STEP(x, STEP(x, y))))))))
#define SHORT(x) STEP(x, 2)
#define LONG(x) STEPS(x, STEPS(x, STEPS(x, STEPS(x, STEPS(x, STEPS(x, STEPS(x, STEPS(x, 2))))))))

// CHECK-LABEL: light:
// CHECK: 4 at a time
void light(int n, double v[restrict n][n], const double u[restrict n][n]) {
#pragma acc parallel loop collapse(2) present(u, v)
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      v[j][i] = AROUND(SHORT);
}

// CHECK-LABEL: heavy:
// CHECK-NOT: at a time
// CHECK: #pragma acc loop
// CHECK-NOT: at a time
void heavy(int n, double v[restrict n][n], const double u[restrict n][n]) {
#pragma acc parallel loop collapse(2) present(u, v)
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      v[j][i] = AROUND(LONG);
}

// A filter is long only by the addresses of its elements and the loops over its window.
#define FOR(i, from, to) for (int i = from; i < to; i++)

// CHECK-LABEL: filter:
// CHECK: 8 at a time
void filter(int n, float *restrict v, const float *restrict u, const float *restrict weights) {
#pragma acc kernels present(u, v, weights)
  FOR(j, 2, n - 2) FOR(i, 2, n - 2) {
    float sum = 0;
    FOR(p, 0, 5) FOR(q, 0, 5) sum += weights[p * 5 + q] * u[(j + p - 2) * n + i + q - 2];
    v[j * n + i] = sum;
  }
}

// CHECK-LABEL: box:
// CHECK: 4 at a time
void box(int n, double *restrict v, const double *restrict u) {
#pragma acc kernels present(u, v)
  FOR(k, 1, n - 1) FOR(j, 1, n - 1) FOR(i, 1, n - 1) {
    double sum = 0;
    FOR(p, 0, 3) FOR(q, 0, 3) FOR(r, 0, 3) sum += u[((k + p - 1) * n + j + q - 1) * n + i + r - 1];
    v[(k * n + j) * n + i] = sum;
  }
}

// The arithmetic of a window's loops counts once for each of their iterations.
// CHECK-LABEL: heavy_window:
// CHECK-NOT: at a time
// CHECK: #pragma acc loop
// CHECK-NOT: at a time
void heavy_window(int n, double v[restrict n][n], const double u[restrict n][n]) {
#pragma acc kernels present(u, v)
  FOR(j, 2, n - 2) FOR(i, 2, n - 2) {
    double sum = 0;
    FOR(p, 0, 5) FOR(q, 0, 5) sum += STEPS(u[j + p - 2][i + q - 2], 2);
    v[j][i] = sum;
  }
}
