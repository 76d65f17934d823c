// An array reduction starts from its identity even where its loop runs in order, inside a parallel one.
#include <stdio.h>

enum { N = 37 };
static int a[N][N], sums[N];

int main(int argc, char **argv) {
  int n = N * (argc > 0), bad = 0;
#pragma acc parallel loop gang vector copy(a, sums)
  for (int i = 0; i < n; i++) {
    int t[3];
    for (int k = 0; k < 3; k++) t[k] = 100 * i + k;
#pragma acc loop auto reduction(+:t)
    for (int j = 0; j < n; j++) {
      t[0] += 10;
      a[i][j * j % N] += 1;
    }
    sums[i] = t[0] + t[i % 2 + 1];
  }
  for (int i = 0; i < N; i++) bad += sums[i] != 200 * i + 10 * N + i % 2 + 1;
  if (bad) printf("%d wrong values\n", bad);
  return bad != 0;
}
