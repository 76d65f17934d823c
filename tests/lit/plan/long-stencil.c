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
