/* Rows that start anywhere in a sector, in both orders of the loops and in small and large grids. */
#include <stdio.h>
#include <stdlib.h>

static int check(int rows, int columns, int skip) {
  const int all = 2 * rows * columns;
  float *a = malloc(all * sizeof *a), *whole = calloc(all + skip, sizeof *a), *b = whole + skip;
  double *c = calloc(all, sizeof *c);
  for (int i = 0; i < all; i++)
    a[i] = i;
#pragma acc data copyin(a[0:all]) copy(b[0:all], c[0:all])
  {
#pragma acc parallel loop collapse(2)
    for (int i = 0; i < rows; i++) {
      const int start = i * columns;
      for (int j = 0; j < columns; j++)
        b[j * rows + i] += a[start + j] + i;
    }
#pragma acc parallel loop collapse(3)
    for (int k = 0; k < 2; k++)
      for (int j = columns - 1; j >= 0; j--)
        for (int i = 1; i < rows; i++)
          c[(k * columns + j) * rows + i] += a[(k * rows + i) * columns + j] - i;
  }
  int wrong = 0;
  for (int k = 0; k < 2; k++)
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++) {
        const int from = (k * rows + i) * columns + j, to = (k * columns + j) * rows + i;
        wrong += b[to] != (k ? 0 : from + i) || c[to] != (i ? from - i : 0);
      }
  free(a), free(whole), free(c);
  return wrong;
}

int main(void) {
  int wrong = check(401, 333, 3);
  for (int rows = 1; rows <= 19; rows++)
    wrong += check(rows, 23 - rows, rows % 4);
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
