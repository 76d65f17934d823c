// Which loops of the host move into the kernel of the construct that they hold.
// RUN: gwcc -acc=emu -w -c %s -o %t.o -Minfo=accel 2>&1 | FileCheck %s --implicit-check-not=fused --implicit-check-not="prefix sum"
// RUN: gwcc -acc=emu -w -c %s -o %t.o --print-after=move 2>&1 | FileCheck %s --check-prefix=PLAN
// RUN: gwcc -acc=emu -gpu=nofuse -w -c %s -o %t.o -Minfo=accel 2>&1 | not grep fused
// RUN: gwcc -acc=multicore -w -c %s -o %t.o -Minfo=accel 2>&1 | not grep fused
//
// One launch does all the passes where the tests hold, and only there.
// RUN: gwcc -acc=emu %root/tests/programs/plans/host_loops_discrete.c -o %t
// RUN: env GANGWAY_ACC_NOTIFY=1 %t 2>&1 | grep -o 'kernel=.*fused' | uniq | FileCheck %s --check-prefix=RAN --implicit-check-not=fused
// RAN: kernel=downwards_{{[0-9]+}}_gpu_fused
// RAN: kernel=twice_{{[0-9]+}}_gpu_fused
// RAN: kernel=mirrored_{{[0-9]+}}_gpu_fused

#define ARRAYS int n, double *restrict x, double *restrict y
void tick(void);

void columns(ARRAYS) {
  // CHECK: [[#@LINE+9]], If the data is present, loop fused into the GPU kernel at line [[#@LINE+10]]
  // PLAN: once for all passes of the host loop at line [[#@LINE+8]], if its tests hold
  // PLAN-NEXT: gangs share a loop
  // PLAN-NEXT: simt: lines, if
  // PLAN-NEXT: loop at line [[#@LINE+7]]: block.x thread.x
  // PLAN-NEXT: loop at line [[#@LINE+4]]: in order
  // PLAN-NEXT: simt: grid
  // PLAN: otherwise, in each pass
  // A running sum of reals keeps its order.
  for (int k = 1; k < n; k++) {
#pragma acc parallel loop present(x)
    for (int i = 0; i < n; i++) x[k * n + i] += x[(k - 1) * n + i];
  }
}

void rows(int n, double x[restrict][64][64]) {
  // CHECK: [[#@LINE+6]], If the data is present, loop fused
  // PLAN: once for all passes of the host loop at line [[#@LINE+5]]
  // PLAN-NEXT: gangs share a loop
  // PLAN-NEXT: simt: gangs
  // PLAN-NEXT: loop at line [[#@LINE+4]]: block.x
  // PLAN-NEXT: loop at line [[#@LINE+1]]: in order
  for (int k = n - 1; k > 0; k--) {
#pragma acc parallel loop collapse(2) present(x)
    for (int j = 0; j < 64; j++)
      for (int i = 1; i < 63; i++) x[k - 1][j][i] = x[k][j][i - 1] + x[k][j][i + 1];
  }
}

void one_block(ARRAYS) {
  // CHECK: [[#@LINE+3]], If the data is present, loop fused
  // PLAN: once for all passes of the host loop at line [[#@LINE+2]]
  // PLAN-NEXT: one gang
  for (int k = 1; k < n; k++) {
#pragma acc parallel loop present(x)
    for (int i = 1; i < n - 1; i++) x[k * n + i] = x[(k - 1) * n + i - 1] + x[(k - 1) * n + i + 1];
  }
}

// PLAN-NOT: once for all
void others(ARRAYS, const double *scale) {
  // The host does something.
  for (int k = 1; k < n; k++) {
#pragma acc parallel loop present(x)
    for (int i = 0; i < n; i++) x[k * n + i] += x[(k - 1) * n + i];
    tick();
  }
  // A scalar changes, and not by steps.
  for (int k = 1; k < n; k++) {
    double factor = scale[k];
#pragma acc parallel loop present(x)
    for (int i = 0; i < n; i++) x[k * n + i] += factor * x[(k - 1) * n + i];
  }
  // So do a section and a queue.
  for (int k = 1; k < n; k++) {
#pragma acc parallel loop copy(x[k * n:n])
    for (int i = 0; i < n; i++) x[k * n + i] += 1;
  }
  for (int k = 1; k < n; k++) {
#pragma acc parallel loop present(x) async(k)
    for (int i = 0; i < n; i++) x[k * n + i] += 1;
  }
  // The host gets a result.
  double sum = 0;
  for (int k = 1; k < n; k++) {
#pragma acc parallel loop present(x) reduction(+:sum)
    for (int i = 0; i < n; i++) sum += x[k * n + i];
  }
  y[0] = sum;
  // Each pass has the same elements, as when a kernel is timed.
  for (int k = 1; k < n; k++) {
#pragma acc parallel loop present(x, y)
    for (int i = 0; i < n; i++) x[i] += k * y[i];
  }
}

// In managed memory, the kernel might change the bound.
void bound_in_data(int *restrict x, const int *n) {
  for (int k = 1; k < *n; k++) {
#pragma acc parallel loop present(x)
    for (int i = 0; i < 64; i++) x[k * 64 + i] += x[(k - 1) * 64 + i];
  }
}
