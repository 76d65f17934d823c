// Constant data is never written, whatever a clause or a routine says.
#include <assert.h>
#include <openacc.h>
#include <sys/mman.h>

static const double weights[3] = {1, 2, 3};
static const char *const names[2] = {"one", "two"};

static double sum(const double *p, int n) {
  double s = 0;
#pragma acc parallel loop copy(p[0:n]) reduction(+:s)
  for (int i = 0; i < n; i++)
    s += p[i];
#pragma acc data copyin(p[0:n])
  {
#pragma acc update self(p[0:n]) async(1)
#pragma acc wait
  }
  return s;
}

int main(void) {
  assert(sum(weights, 3) == 6);
  acc_copyin(names, sizeof names);
  acc_copyout((void *)names, sizeof names);

  enum { N = 10000 };
  double *table =
      mmap(0, N * sizeof *table, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  table[N - 1] = 5;
  mprotect(table, N * sizeof *table, PROT_READ);
  assert(sum(table, N) == 5);
}
