// Chunks go in, are computed and come out on several queues, twice, with one wait at the end.
#include <stdlib.h>

int main(void) {
  const int chunks = 12, size = 50001, n = chunks * size;
  double *a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++)
    a[i] = i;
#pragma acc data create(a[0:n])
  {
    for (int step = 0; step < 2 * chunks; step++) {
      const int first = step % chunks * size, queue = step % 3;
#pragma acc update device(a[first:size]) async(queue)
#pragma acc parallel loop present(a[0:n]) async(queue)
      for (int i = first; i < first + size; i++)
        a[i] = 2 * a[i] + 1;
#pragma acc update self(a[first:size]) async(queue)
    }
#pragma acc wait
  }
  for (int i = 0; i < n; i++)
    if (a[i] != 4.0 * i + 3)
      return 1;
  free(a);
  return 0;
}
