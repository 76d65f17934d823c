/* Under -gpu=managed, heap data needs no clause, however it is linked together.
 * test-flags: -gpu=managed */
#define _GNU_SOURCE
#include <openacc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct row {
  int length;
  double *values;
};
static double *weights;

#pragma acc routine seq
static double weigh(int i) { return weights[i % 4]; }

int main(void) {
  enum { ROWS = 300 };
  struct row *rows = malloc(sizeof *rows);
  rows = realloc(rows, ROWS * sizeof *rows);
  if (posix_memalign((void **)&weights, 4096, 4 * sizeof *weights) || (uintptr_t)weights % 4096)
    return 1;
  for (int i = 0; i < 4; i++)
    weights[i] = i;
  for (int i = 0; i < ROWS; i++) {
    rows[i].length = i == 7 ? 100000 : i;
    rows[i].values = calloc(rows[i].length, sizeof(double));
  }

#pragma acc parallel loop gang
  for (int i = 0; i < ROWS; i++) {
#pragma acc loop vector
    for (int j = 0; j < rows[i].length; j++)
      rows[i].values[j] += weigh(i) + j;
  }
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < rows[i].length; j++)
      if (rows[i].values[j] != i % 4 + j)
        return 2;

  /* A parent that is on the device already follows its member. */
  struct row last = {0, NULL};
#pragma acc enter data copyin(last)
  last.values = rows[7].values;
#pragma acc enter data copyin(last.values[0:10])
#pragma acc serial present(last)
  last.values[3] = -1;
#pragma acc exit data delete(last.values[0:10], last)
  if (rows[7].values[3] != -1 || !acc_is_present(weights, 8) || acc_deviceptr(weights) != weights)
    return 3;

  /* The heap outlasts the device, and the C library may resize and free its blocks. */
  acc_shutdown(acc_get_device_type());
  char text[] = "a line that is longer than its buffer\n", *line = malloc(2);
  size_t size = 2;
  if (getline(&line, &size, fmemopen(text, sizeof text, "r")) < 0 || strcmp(line, text) ||
      weights[3] != 3)
    return 4;
  free(line);
  free(strdup(text));
  for (int i = 0; i < ROWS; i++)
    free(rows[i].values);
  free(rows);
  return 0;
}
