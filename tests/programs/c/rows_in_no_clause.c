// A table of pointers that is in no clause brings the rows that the construct touches.
#include <accelmath.h>
#include <stdlib.h>

static double **grid(int n, int m) {
  double **rows = malloc(n * sizeof *rows);
  for (int i = 0; i < n; i++) rows[i] = calloc(m, sizeof **rows);
  return rows;
}

static void smooth(int n, int m, double **a, double **b) {
#pragma acc parallel loop
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) b[i][j] = a[i - 1][j] + fabs(a[i][j + 1]);
}

int main(void) {
  const int n = 20, m = 30;
  double **a = grid(n + 2, m + 2), **b = grid(n + 2, m + 2), **planes[] = {a, b};
  a[4][5] = -3;
  b[5][0] = 9;
  smooth(n, m, a, b);
  int wrong = b[5][5] != -3 || b[4][4] != 3 || b[5][0] != 9;

#pragma acc parallel loop collapse(3)
  for (int k = 0; k < 2; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) planes[k][i][j] += k + 1;
  wrong += a[4][5] != -2 || b[4][4] != 5 || b[n][0] != 0;

  double *some[] = {a[4], (double *)8, b[4]};
#pragma acc parallel loop
  for (int j = 0; j < m; j++) some[0][j] = some[2][j];
  wrong += a[4][4] != 5;
  a[4][5] = -2;
  a[3][4] = 1;

#pragma acc data copyin(a[0:n + 2][0:m + 2]) copy(b[0:n + 2][0:m + 2])
  smooth(n, m, a, b);
  smooth(0, m, NULL, NULL);
  return wrong || b[4][4] != 3;
}
