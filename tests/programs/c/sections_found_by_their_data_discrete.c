// A construct finds data by where it is, however the clauses spell it.
#include <stdlib.h>

struct field {
  int n;
  double *v;
};

// Two regions name different sections with the same words.
static int spelt_alike(void) {
  int n = 100, first = 0;
  double *a = calloc(400, sizeof *a);
#pragma acc data copy(a[first:n])
  {
    first = 200;
#pragma acc data copy(a[first:n])
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      a[i] = i;
  }
  return a[99] == 99;
}

static void add_one(struct field *f) {
#pragma acc parallel loop present(f->v)
  for (int i = 0; i < 64; i++)
    f->v[i] += 1;
}

// A bare member in `present` stands for its target, or for itself if its structure is present.
static int bare_members(void) {
  struct field f = {64, malloc(64 * sizeof(double))}, unused = {1, malloc(8)};
#pragma acc enter data create(f.v[0:64]) copyin(unused)
#pragma acc parallel loop present(f.v, unused.v)
  for (int i = 0; i < 64; i++)
    f.v[i] = 2.0 * i;
  add_one(&f);
#pragma acc data copyin(f) present(f.v[0:64])
  add_one(&f);
#pragma acc exit data copyout(f.v[0:64]) delete(unused)
  return f.v[0] == 2 && f.v[63] == 128;
}

int main(void) { return !spelt_alike() + 2 * !bare_members(); }
