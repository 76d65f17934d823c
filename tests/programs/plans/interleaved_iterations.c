// Nests large enough for a thread to take several iterations at once are right up to every edge.
#include <stdio.h>
#include <stdlib.h>
enum { R = 731, C = 723, K = 17 };

int main(void) {
  long *a = malloc(sizeof *a * R * K), *b = malloc(sizeof *b * K * C), *c = malloc(sizeof *c * R * C);
  long *t = malloc(sizeof *t * R * C), sum = 0, want = 0, last = 0;
  int rows = R, cols = C, depth = K, bad = 0;
  for (int i = 0; i < R * K; i++) a[i] = i % 13;
  for (int i = 0; i < K * C; i++) b[i] = i % 7 - 3;
#pragma acc kernels
  {
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < cols; j++) {
        long dot = 0;
        for (int k = 0; k < depth; k++) dot += a[i * depth + k] * b[k * cols + j];
        c[i * cols + j] = dot;
      }
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < cols; j++) last = t[j * rows + i] = c[i * cols + j] + j;
    for (int i = 0; i < rows * cols; i++) sum += t[i] * (i % 5);
  }
  for (int i = 0; i < R; i++)
    for (int j = 0; j < C; j++) {
      long dot = j;
      for (int k = 0; k < K; k++) dot += a[i * K + k] * b[k * C + j];
      bad += t[j * R + i] != dot;
      want += dot * ((j * R + i) % 5);
    }
  bad += sum != want || last != t[R * C - 1];
  printf("%d wrong\n", bad);
  return bad != 0;
}
