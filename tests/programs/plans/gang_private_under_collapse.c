// A construct's private array serves every iteration of collapsed gang loops as scratch.
#include <stdio.h>

enum { N = 9, M = 70 };
static int a[N][M];

int main(void) {
  int t[2], bad = 0;
#pragma acc parallel vector_length(16) private(t) copyout(a)
  {
#pragma acc loop gang collapse(2)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < M; j++) {
        for (int k = 0; k < 2; k++) t[k] = i + 100 * j + k;
        a[i][j] = t[j % 2];
      }
  }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) bad += a[i][j] != i + 100 * j + j % 2;
  if (bad) printf("%d wrong values\n", bad);
  return bad != 0;
}
