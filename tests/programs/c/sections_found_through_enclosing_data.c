// A kernel uses the section that its enclosing data construct names, wherever the pointer itself lies.
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

static void add(int *a, const int *order, int first, int count, int term) {
#pragma acc data present(a[first:count]) copyin(order[0:count])
  {
#pragma acc parallel loop
    for (int i = 0; i < count; i++) a[first + order[i]] += term;
  }
}

int main(void) {
  int *a = calloc(60, sizeof *a), *b = calloc(60, sizeof *b), order[10], bad = 0;
  for (int i = 0; i < 10; i++) order[i] = 9 - i;

  acc_copyin(a + 40, 10 * sizeof *a);
  add(a, order, 40, 10, 1);
#pragma acc enter data copyin(a[0:10])
#pragma acc enter data copyin(a[20:10])
  add(a, order, 20, 10, 2);
  add(a, order, 0, 10, 3);
  add(a, order, 40, 10, 4);
#pragma acc exit data copyout(a[0:10], a[20:10], a[40:10])

  // After a swap, the pointer's old section says nothing.
  int *p = a, *q = b;
#pragma acc data copy(p[50:10], q[0:10])
  {
    p = q;
#pragma acc parallel loop
    for (int i = 0; i < 10; i++) p[i] = 7;
  }

  // The section starts at the very address that another clause has as its base.
  int *c = calloc(30, sizeof *c), *d = c + 10;
#pragma acc data copy(d[10:10])
#pragma acc data copy(c[10:10])
#pragma acc parallel loop
  for (int i = 10; i < 20; i++) c[i] = 7;
  for (int i = 0; i < 30; i++) bad += c[i] != (i / 10 == 1 ? 7 : 0);

  const int want[] = {3, 0, 2, 0, 5, 0};
  for (int i = 0; i < 60; i++) bad += a[i] != want[i / 10] || b[i] != (i < 10 ? 7 : 0);
  if (bad) printf("%d wrong values\n", bad);
  return bad != 0;
}
