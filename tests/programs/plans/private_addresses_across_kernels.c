// Each thread uses its own copy of a private array, even where an earlier kernel could work out an address in it.
#include <stdio.h>

enum { N = 5000 };
static int a[N], counts[4] = {1, 1, 1, 1};

static int run(int n, int *bins) {
  int sum = 0, bad = 0, t[8];
#pragma acc parallel reduction(+:sum) copy(bins[0:n])
  {
#pragma acc loop gang reduction(+:sum)
    for (int i = 0; i < N; i++) sum += 2;
#pragma acc loop gang reduction(+:bins[0:n])
    for (int i = 0; i < N; i++) bins[1] += 3;
  }

  a[0] = 5;
#pragma acc kernels copy(a)
  {
    int k = a[0]; // test-launches: serial (code before the loop)
    a[1] = k;
#pragma acc loop independent private(t)
    for (int i = 0; i < N; i++) { // test-launches: parallel
      for (int j = 0; j < 8; j++) t[j] = i;
      t[k] += 7;
      a[i] = t[i % 8];
    }
  }
  for (int i = 0; i < N; i++) bad += a[i] != i + (i % 8 == 5 ? 7 : 0);
  return bad + (sum != 2 * N) + (bins[0] != 1) + (bins[1] != 1 + 3 * N);
}

int main(void) {
  int bad = run(4, counts);
  if (bad) printf("%d wrong values\n", bad);
  return bad != 0;
}
