// Zero bytes allocate, copy and count nothing, but find present data. A local's copy ends with it.
#include <assert.h>
#include <openacc.h>
#include <stdlib.h>

enum { N = 100 };
static volatile int zero = 0;

static void mark(double *to, const int *where, int count) {
#pragma acc parallel loop present(where) copy(to[0:8])
  for (int i = 0; i < count; i++)
    to[where[i]] += 1;
}

static void scatter(double *to, const int *where, int count) {
#pragma acc data copyin(where[0:count]) copy(to[0:8])
  {
#pragma acc parallel loop
    for (int i = 0; i < count; i++)
      to[where[i]] += 1;
    mark(to, where, count);
  }
#pragma acc enter data copyin(where[0:count])
  mark(to, where, count);
#pragma acc exit data delete(where[0:count])
}

static void no_bytes(void) {
  static double a[N];
  void *device = acc_copyin(a, sizeof a);
  assert(acc_copyin(a, zero) == device && acc_is_present(a + 1, zero));
  acc_delete(a, zero);
  acc_copyout_finalize(a, zero);
#pragma acc exit data delete(a[0:zero])
  assert(acc_is_present(a, sizeof a));
  acc_delete(a, sizeof a);
  assert(acc_create(a, zero) == NULL && acc_bytesalloc() == 0);

  double cells[8] = {0};
  int some[2] = {3, 5}, *none = malloc(sizeof(int));
  scatter(cells, some, 2);
  scatter(cells, none, zero);
  assert(cells[3] == 3 && cells[5] == 3 && cells[0] == 0);
  free(none);
}

static int total(int *a, int value) {
  int sum = 0;
  for (int i = 0; i < N; i++)
    a[i] = value;
#pragma acc enter data copyin(a[0:N])
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < N; i++)
    sum += a[i];
  return sum;
}

static void locals(void) {
  for (int value = 1; value < 4; value++) {
    int fixed[N], variable[N + zero];
    assert(total(fixed, value) == N * value && total(variable, value) == N * value);
  }
  assert(acc_bytesalloc() == 0);
}

int main(void) {
  no_bytes();
  locals();
}
