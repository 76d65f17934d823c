// Scalars that outlive a kernels construct end as they would in the serial program.
#include <stdio.h>
enum { N = 300 };
static int a[N][N];

int main(int argc, char **argv) {
  (void)argv;
  int n = N - (argc > 99), square = 0, triangle = 0, sometimes = 0, all = 1, most = 1, any = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = 1 + i * N + j;
#pragma acc kernels // test-launches: serial (code between the loops)
  {
    for (int i = 0; i < n; i++) // test-launches: parallel
      for (int j = 0; j < n; j++) square = a[i][j];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n - 2 - i; j++) triangle = a[i][j];
    for (int i = 0; i < n; i++)
      if (a[i][0] % 7 == 0) sometimes = i;
    for (int i = 0; i < n; i++) {
      all = all && a[i][1] > 0;
      most = most && a[i][2] != 3 + 200 * N;
      any = any || a[i][3] == 4 + 77 * N;
    }
  }
  printf("%d %d %d %d %d %d\n", square, triangle, sometimes, all, most, any);
  return square != N * N || triangle != 1 + (N - 3) * N || sometimes != 295 || !all || most || !any;
}
