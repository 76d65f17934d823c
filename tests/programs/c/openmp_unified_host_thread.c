// With unified shared memory, a thread of the host may write its own elements during a region.
// test-flags: -mp=gpu
// test-targets: emu gpu
#include <assert.h>
#include <omp.h>

#pragma omp requires unified_shared_memory

enum { N = 2000, ROUNDS = 40 };

int main(void) {
  static int counts[N][2];
  int isDone = 0, passes = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp target teams distribute parallel for
      for (int i = 0; i < N; i++)
        counts[i][0]++;
    }
#pragma omp atomic write
    isDone = 1;
  } else {
    for (int stops = 0; !stops; passes++) {
      for (int i = 0; i < N; i++)
        counts[i][1]++;
#pragma omp atomic read seq_cst
      stops = isDone;
    }
  }
  assert(passes > 0);
  for (int i = 0; i < N; i++)
    assert(counts[i][0] == ROUNDS && counts[i][1] == passes);
}
