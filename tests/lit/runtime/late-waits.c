// A synchronous construct leaves its wait to the next only where the host cannot tell.
// RUN: gwcc -acc=emu %s -o %t
// RUN: env GANGWAY_ACC_NOTIFY=5 %t 2>&1 | sed -E 's/^launch.*line=([0-9]+).*/launch \1/; s/^(Implicit )?[wW]ait.*/wait/' | FileCheck %s --match-full-lines
// RUN: gwcc -acc=emu -gpu=managed %s -o %t && %t 2>&1 | FileCheck %s --check-prefix=MANAGED
// MANAGED: seen 1
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 100 };
#define STEP(a) for (int i = 0; i < N; i++) a[i] += 1
volatile int progress;

int main(int argc, char **argv) {
  double *a = calloc(N, sizeof *a), b[N] = {0}, sum = 0;
#pragma acc enter data copyin(a[0:N])
  // The first reduction clears its workspace, and waits for that reason alone.
#pragma acc parallel loop present(a[0:N]) reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += a[i];

  // CHECK: loop
  // CHECK-NEXT: launch [[#@LINE+5]]
  // CHECK-NEXT: launch [[#@LINE+4]]
  // CHECK-NEXT: wait
  fputs("loop\n", stderr);
  for (int pass = 0; pass <= argc; pass++) {
#pragma acc parallel loop present(a[0:N])
    STEP(a);
  }

  // CHECK-NEXT: what the host sees
  fputs("what the host sees\n", stderr);
#pragma acc parallel loop present(a[0:N])
  STEP(a);
  progress = 1;
#pragma acc parallel loop present(a[0:N]) reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += a[i];
  const int total = sum;
#pragma acc parallel loop copy(b)
  STEP(b);
  const double copied = b[N - 1];
#pragma acc parallel loop present(a[0:N])
  STEP(a);
#pragma acc parallel loop present(a[0:N]) async(1)
  STEP(a);
#pragma acc wait(1)
  // CHECK-NEXT: launch {{.*}}
  // CHECK-NEXT: wait
  // CHECK-NEXT: launch {{.*}}
  // CHECK-NEXT: wait
  // CHECK-NEXT: launch {{.*}}
  // CHECK-NEXT: wait
  // CHECK-NEXT: launch {{.*}}
  // CHECK-NEXT: wait
  // CHECK-NEXT: launch {{.*}}
  // CHECK: 300 1
  fprintf(stderr, "%d %g\n", total, copied);

  // CHECK-NEXT: a device address
  // CHECK-NEXT: launch {{.*}}
  // CHECK-NEXT: wait
  double *device = acc_deviceptr(a), *shared = calloc(N, sizeof *a);
  fputs("a device address\n", stderr);
#pragma acc parallel loop deviceptr(device)
  STEP(device);
#pragma acc parallel loop copy(shared[0:N])
  STEP(shared);
  const double seen = shared[N - 1];
#pragma acc parallel loop present(a[0:N])
  STEP(a);
  fprintf(stderr, "seen %g\n", seen);
}
