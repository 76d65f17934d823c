// A pointer that a construct sets has its serial value afterwards, wherever a scalar would.
#include <openacc.h>
#include <stdio.h>

static int failures = 0;
static void expect(const char *what, const void *found, const void *wanted) {
  if (found != wanted) {
    printf("%s: %p, and not %p\n", what, found, wanted);
    failures++;
  }
}

struct node {
  struct node *next;
};

static double table[10], *cursor;
static void advance(void) { cursor += 2; }

int main(void) {
  double a[100], b[100] = {0}, *best = a;
  for (int i = 0; i < 100; i++)
    a[i] = i * 37 % 101;
#pragma acc kernels copyin(a)
  for (int i = 0; i < 100; i++) // test-launches: serial (best is carried)
    if (a[i] > *best)
      best = &a[i];
  expect("search", best, a + 30);

  double *next = b;
#pragma acc kernels copy(next[0:100])
  for (int i = 0; i < 100; i++) // test-launches: serial (next is carried)
    if (a[i] > 90)
      *next++ = a[i];
  expect("compaction", next, b + 10);

  double *old = a, *new = b;
#pragma acc kernels copy(a, b)
  for (int step = 0; step < 3; step++) { // test-launches: parallel one-gang (the pointers are swapped)
#pragma acc loop independent
    for (int i = 0; i < 100; i++)
      new[i] = old[i] + 1;
    double *held = old;
    old = new;
    new = held;
  }
  expect("old", old, b);
  expect("new", new, a);
  failures += old[1] != 40;

  double *row = NULL;
#pragma acc kernels
  for (int i = 0; i < 10; i++) {
    row = b + 10 * i;
    for (int j = 0; j < 10; j++)
      row[j] = i;
  }
  expect("last value", row, b + 90);

  double *buffer = acc_malloc(100 * sizeof(double)), *inside = NULL;
#pragma acc serial deviceptr(buffer) copyout(inside)
  inside = buffer + 40;
  expect("device address", inside, buffer + 40);
  acc_free(buffer);

  double *moved = a;
#pragma acc data copy(a, moved)
  for (int time = 0; time < 2; time++) {
#pragma acc serial
    *(moved += 3) = -1;
  }
  expect("enclosing clause", moved, a + 6);
  failures += a[6] != -1;

  double *own = a;
#pragma acc serial firstprivate(own) copy(a)
  *++own = 0;
  expect("firstprivate", own, a);

  struct node nodes[3] = {{&nodes[2]}, {NULL}, {&nodes[1]}}, *last = nodes;
#pragma acc kernels copyin(nodes, nodes[0].next[0:1], nodes[2].next[0:1]) // test-launches: serial (a while loop)
  while (last->next)
    last = last->next;
  expect("list", last, &nodes[1]);

  cursor = table;
#pragma acc serial copy(table)
  {
    advance();
    *cursor = 1;
  }
  expect("set by a routine", cursor, table + 2);

  double *now = b + 10, *later = b + 30;
#pragma acc kernels
  for (int step = 0; step < 3; step++) { // test-launches: serial (the pointers are swapped)
    for (int i = 0; i < 8; i++)
      later[i] = now[i] + 1;
    double *old = now;
    now = later;
    later = old;
  }
  expect("swapped, in no clause", now, b + 30);
  failures += now[7] != later[7] + 1;

  double *none = a;
#pragma acc kernels // test-launches: serial (no loop)
  if (none[0] < 1000)
    none = NULL;
  expect("null", none, NULL);
  return failures;
}
