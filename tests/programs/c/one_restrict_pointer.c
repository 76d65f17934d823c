// One restrict pointer keeps its data apart from all others, but not from those derived from it.
#include <stdio.h>
#include <stdlib.h>
enum { N = 333 };

static void apart(int *restrict to, const int *from, int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++) to[2 * i] = from[2 * i] + 1;
}

static void derived(int *restrict to, int n) {
  const int *from = to - 1;
#pragma acc kernels
  for (int i = 0; i < n; i++) to[i] = from[i] + 1; // test-launches: serial-fallback (the pointers overlap)
}

static const int *kept;
static void keep(const int *pointer) { kept = pointer; }

static void handed_on(int *restrict to, int n) {
  keep(&to[-1]);
  const int *from = kept;
#pragma acc kernels
  for (int i = 0; i < n; i++) to[i] = from[i] + 1; // test-launches: serial-fallback (the pointers overlap)
}

static int assigned_together(int n) {
  int *restrict from;
  int *to = (from = calloc(n + 1, sizeof(int))) + 1;
#pragma acc kernels
  for (int i = 0; i < n; i++) to[i] = from[i] + 1; // test-launches: serial-fallback (the pointers overlap)
  return from[n];
}

int main(void) {
  int pairs[2 * N], first[N + 1] = {7}, second[N + 1] = {9}, bad = 0;
  for (int i = 0; i < 2 * N; i++) pairs[i] = 3 * i;
  apart(pairs, pairs + 1, N);
  derived(first + 1, N);
  handed_on(second + 1, N);
  for (int i = 0; i < 2 * N; i++) bad += pairs[i] != (i % 2 ? 3 * i : 3 * i + 4);
  for (int i = 0; i < N + 1; i++) bad += first[i] != 7 + i || second[i] != 9 + i;
  bad += assigned_together(N) != N;
  if (bad) printf("%d wrong values\n", bad);
  return bad != 0;
}
