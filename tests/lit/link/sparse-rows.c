// REQUIRES: toolkit
// RUN: gwcc -acc=gpu -gpu=keep,cc90 -c %s -o %t.o
// RUN: FileCheck %s < %t.ptx

// A lane waits twice for four entries: for their values and columns, and then for the vector.
// CHECK: pragma "nounroll"
// CHECK-COUNT-8: ld.global.nc
// CHECK: pmevent
// CHECK-COUNT-4: ld.global.nc.b64
// CHECK-NOT: ld.global
// CHECK: pmevent
// RUN: FileCheck %s --check-prefix=WARP < %t.ptx
// The four rows of a warp are added up under one mask if they end together.
// WARP-DAG: activemask
// WARP-DAG: shfl.sync.down.b32 {{.*}}, 4, 6175, -1;
// WARP-DAG: shfl.sync.down.b32 {{.*}}, 4, 6175, %r
void multiply(int rows, const int *restrict start, const int *restrict column,
              const double *restrict value, const double *restrict x, double *restrict y) {
#pragma acc parallel loop deviceptr(start, column, value, x, y)
  for (int r = 0; r < rows; r++) {
    double sum = 0;
#pragma acc loop reduction(+ : sum)
    for (int k = start[r]; k < start[r + 1]; k++)
      sum += value[k] * x[column[k]];
    y[r] = sum;
  }
}
