/* More than 2^32 iterations, and an array of more than 4 GB.
   test-targets: gpu
   test-alone */
#include <openacc.h>
#include <stdio.h>

int main(void) {
  const long n = (1L << 32) + 1000003, rows = 65539, columns = n / rows;
  unsigned char *a = acc_malloc(n);
  long sum = 0, count = 0, last = 0, down = 0;
#pragma acc parallel loop deviceptr(a)
  for (long i = 0; i < n; i++)
    a[i] = i >> 30;
#pragma acc parallel loop deviceptr(a) reduction(+ : sum) reduction(max : last)
  for (long i = 0; i < n; i++) {
    sum += a[i];
    last = a[i] && i > last ? i : last;
  }
#pragma acc parallel loop collapse(2) reduction(+ : count)
  for (int j = 0; j < 70001; j++)
    for (int i = 0; i < 70003; i++)
      count += (i ^ j) >= 0;
#pragma acc parallel loop gang deviceptr(a) reduction(+ : down)
  for (long j = rows - 1; j >= 0; j--)
#pragma acc loop vector reduction(+ : down)
    for (long i = 0; i < columns; i++)
      down += a[j * columns + i];
  const long want = 6 * (1L << 30) + 4 * 1000003L;
  printf("%ld %ld %ld %ld\n", sum, last, count, down);
  return sum != want || last != n - 1 || count != 70001L * 70003 ||
         down != want - 4 * (n - rows * columns);
}
