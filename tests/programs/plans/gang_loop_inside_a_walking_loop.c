// Gangs share their loop even where the plain loop around it walks memory better.
#include <stdio.h>

enum { N = 37, M = 50 };
static int a[N][M], counts[2];

int main(int argc, char **argv) {
  int bad = 0;
#pragma acc parallel num_gangs(5) copy(a, counts)
  {
    if (argc > 0) {
#pragma acc loop gang
      for (int k = 0; k < 2; k++) counts[k]++;
    }
    for (int j = 0; j < M; j++) {
#pragma acc loop gang(static:*)
      for (int i = 0; i < N; i++) a[i][j] += i + j;
    }
  }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) bad += a[i][j] != i + j;
  if (bad) printf("%d wrong values\n", bad);
  return bad || counts[0] != 1 || counts[1] != 1;
}
