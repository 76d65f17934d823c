// RUN: gwcc -acc=emu,multicore -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=inlined
// RUN: gwcc -acc=gpu -gpu=cc80,cc90 -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=GPU
// RUN: gwcc -O3 -Minfo=vect,loop,inline -c %s -o %t.o 2>&1 | FileCheck %s --check-prefixes=HOST,MISSED
// RUN: gwcc -O3 -Mneginfo -c %s -o %t.o 2>&1 | FileCheck %s --check-prefixes=MISSED,CALLS --implicit-check-not=Generated
// RUN: not gwcc -Minfo=acel -c %s 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: error: 'acel' in '-Minfo=acel' is not one of accel, vect, loop, inline and all

// CHECK: warning: field is copied on every pass of the loop at line {{[0-9]+}}; put a data region around that loop

// CHECK-LABEL: half:
// CHECK-NEXT: [[#@LINE+1]], Generating implicit acc routine seq
static double half(double x) { return x / 2; }

// CHECK-LABEL: fill:
// CHECK-NEXT: [[#@LINE+2]], Generating acc routine vector
#pragma acc routine vector
__attribute__((noinline)) void fill(int n, double *row) {
  // HOST: [[#@LINE+1]], Generated vector simd code for the loop, 2 wide
  for (int j = 0; j < n; j++) row[j] = 1;
}

// CHECK-LABEL: product:
// CHECK: Generating default present(c[:n*n])
// CHECK: If large, the nest runs in tiles of 128x64 through shared memory, on tensor cores
// CHECK-NEXT: If of middle size, the nest runs in tiles of 64x64 through shared memory, on tensor cores
// CHECK-NEXT: If small or thin, the nest runs in tiles of 32x32 through shared memory, on tensor cores; gangs may share its sums
// CHECK-NEXT: If the nest is short, gangs share the reduction at line [[#@LINE+8]]
// CHECK: [[#@LINE+6]], #pragma acc loop vector tile(512)
// GPU-DAG: CC 8.0 : {{[1-9][0-9]+}} registers; 2048 shared, 0 local memory bytes in product_[[#@LINE+4]]_gpu_split
// GPU-DAG: CC 9.0 : {{[1-9][0-9]+}} registers; 3{{[0-9][0-9][0-9][0-9]}} shared, {{[0-9]+}} local memory bytes in product_[[#@LINE+3]]_gpu_tiled
void product(int n, double *restrict c, const double *a, const double *b) {
#pragma acc kernels default(present)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += half(a[i * n + k]) * b[k * n + j];
}

// CHECK-LABEL: stuck:
// CHECK: [[#@LINE+6]], Scalar last value needed after loop for where
// CHECK-NEXT: If that value is not needed, name where in a 'private' clause
// CHECK: [[#@LINE+6]], Loop carried scalar dependence for before at line [[#@LINE+6]]
int stuck(int n, double *a, int where, double before) {
#pragma acc kernels copy(a[0 : n])
  {
    for (int i = 0; i < n; i++)
      if (a[i] < 0) where = i;
    for (int i = 0; i < n; i++) a[i] = before = before * a[i] + 1;
  }
  return where;
}

double host(int n, double *a) {
  double field[64], sum = 0;
  for (int pass = 0; pass < n; pass++) {
#pragma acc kernels
    for (int i = 0; i < 64; i++) field[i] = i + pass;
    sum += field[pass % 64];
  }
  // MISSED: [[#@LINE+1]], Loop not vectorized: cannot prove it is safe to reorder floating-point operations
  for (int i = 0; i < n; i++) sum += a[i];
  // HOST: [[#@LINE+1]], Loop unrolled 3 times (completely unrolled)
  for (int i = 0; i < 3; i++) a[i] *= a[i + 1];
  // HOST: [[#@LINE+1]], half inlined
  return half(sum);
}

void caller(double *a) {
  // CALLS: [[#@LINE+1]], fill not inlined: noinline function attribute
  fill(9, a);
}
