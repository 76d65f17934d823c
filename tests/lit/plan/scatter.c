// The size of an array on the device decides whether blocks count for themselves, or warps join their updates.
// RUN: gwcc -acc=emu -Minfo=accel %s -o %t 2>&1 | FileCheck %s
// RUN: env GANGWAY_ACC_NOTIFY=1 %t 2>&1 | FileCheck %s --check-prefix=LAUNCHES
// CHECK: Atomic updates of sum are gathered in shared memory
// CHECK-NEXT: Atomic updates of sum are joined in each warp instead, if it is large
// LAUNCHES: kernel=add_[[#LINE:]]_gpu emulated
// LAUNCHES-NEXT: kernel=add_[[#LINE]]_gpu_scattered emulated
// LAUNCHES-NEXT: 2000
#include <stdio.h>

static int node[1000];
static float sums[100000];

static void add(int nodes, float *restrict sum) {
#pragma acc parallel loop copy(sum[0 : nodes])
  for (int e = 0; e < 1000; e++)
#pragma acc atomic update
    sum[node[e]] += 1;
}

int main(void) {
  add(100, sums);
  add(100000, sums);
  printf("%g\n", sums[0]);
}
