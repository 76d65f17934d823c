// Atomic updates of small, large and offset arrays give exact totals, and touch nothing else.
#include <stdio.h>
#include <stdlib.h>
enum { N = 140003, BINS = 256, WIDE = 9000 };

int main(void) {
  unsigned char *pixel = malloc(N);
  int *count = calloc(BINS, sizeof *count), *wide = calloc(WIDE, sizeof *wide), bad = 0;
  int most[3] = {-5, -5, -5};
  double total = 0.5;
  for (int i = 0; i < N; i++) pixel[i] = 10 + (long)i * i % 199;
#pragma acc parallel loop copyin(pixel[0:N]) copy(count[10:199], wide[0:WIDE])
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    count[pixel[i]] += 1;
#pragma acc atomic
    wide[i % WIDE] += 2;
#pragma acc atomic
    total += pixel[i];
#pragma acc atomic
    most[i % 2] |= pixel[i];
  }
  for (int i = 0; i < N; i++) count[pixel[i]] -= 1, wide[i % WIDE] -= 2, total -= pixel[i];
  for (int b = 0; b < BINS; b++) bad += count[b] != 0;
  for (int b = 0; b < WIDE; b++) bad += wide[b] != 0;
  bad += total != 0.5 || most[0] != -1 || most[2] != -5;
  printf("%d wrong\n", bad);
  return bad != 0;
}
