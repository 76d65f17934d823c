/* Regions follow each other with no call between them, and then another queue takes their data. */
#include <stdio.h>

enum { N = 1 << 14, STEPS = 700 };
static int a[N], b[N];

int main(int argc, char **argv) {
  int wrong = 0;
#pragma acc data copy(a) create(b)
  for (int round = 1; round <= 2; round++) {
    for (int step = 0; step < STEPS; step++) {
      const int n = step % 100 == 99 ? N : 64;
#pragma acc parallel loop
      for (int i = 0; i < n; i++)
        b[i] = a[n - 1 - i] + 1;
#pragma acc kernels
      for (int i = 0; i < n; i++)
        a[n - 1 - i] = b[i];
    }
#pragma acc update self(a) async(3)
#pragma acc wait(3)
    for (int i = 0; i < N; i++)
      wrong += a[i] != round * (i < 64 ? STEPS : STEPS / 100);
  }
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
