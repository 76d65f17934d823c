#include <stdio.h>

static void multiply(int n, const double *a, const double *x, double *y) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i] += a[i * n + j] * x[j];
}

int main(void) {
  enum { N = 500 };
  static double a[N * N], x[N], y[N];
  for (int i = 0; i < N * N; i++) a[i] = x[i % N] = 1;
  multiply(N, a, x, y);
  printf("%g\n", y[0]);
}
