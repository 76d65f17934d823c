// Under -acc=legacy, a[n] is the first n elements. Older and looser spellings are taken too.
// test-flags: -acc=legacy -w
#include <stdlib.h>

int main(void) {
  int n = 50, m = 7, total = 0, i, j;
  int *a = calloc(n * m, sizeof *a);
#pragma acc data region pcopy(a[n * m])
  {
#pragma acc kernels loop independent gang(4) vector(8)
    for (i = 0; i < n; i++) {
#pragma acc loop independent gang(2) vector(16)
      for (j = 0; j < m; j++) a[i * m + j] = i;
    }
#pragma acc parallel loop gang(3), reduction(-:total) device_type(radeon) seq dtype(*) vector
    {
      for (i = 0; i < n * m; i++) total -= a[i];
    }
  }
  return total != -m * n * (n - 1) / 2 || a[n * m - 1] != n - 1;
}
