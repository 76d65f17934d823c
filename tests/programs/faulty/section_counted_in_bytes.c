// names: a beyond elements
#include <stdlib.h>

int main(void) {
  long n = 1L << 22;
  double *a = calloc(n, sizeof *a);
#pragma acc parallel loop copy(a[0 : 64 * n * sizeof *a])
  for (long i = 0; i < n; i++) a[i] = 1;
}
