// RUN: gwcc -acc=emu -Minfo -c %s -o %t.o 2>&1 | FileCheck %s --match-full-lines
// RUN: gwcc -O0 -acc=emu -Minfo -c %s -o %t.o 2>&1 | FileCheck %s --match-full-lines

// CHECK-LABEL: scale:
// CHECK-NEXT: [[#@LINE+7]], Waits may be deferred, and repeated launches replayed
// CHECK-NEXT: [[#@LINE+8]], Generating implicit copyout(out[:count]) [if not already present]
// CHECK-NEXT: Generating implicit copyin(in[2:count+1]) [if not already present]
// CHECK-NEXT: Generating run-time test for overlap of in,out
// CHECK-NEXT: [[#@LINE+6]], Loop is parallelizable
// CHECK-NEXT: Generating emulator code
// CHECK-NEXT: [[#@LINE+4]], #pragma acc loop gang, vector /* blockIdx.x threadIdx.x 4 at a time */
void scale(int count, float *out, const float *in) {

#pragma acc kernels
  for (int i = 0; i < count; i++) out[i] = in[i + 2] + in[i + 3];
}

// The lanes go to the loop that walks memory, whatever the order in the source.
// CHECK-LABEL: columns:
// CHECK: [[#@LINE+4]], #pragma acc loop gang, vector /* blockIdx.x threadIdx.x */
// CHECK-NEXT: [[#@LINE+4]], #pragma acc loop gang, vector /* blockIdx.y threadIdx.y 4 at a time */
void columns(int n, double *a) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[j * n + i] *= 2;
}

// CHECK-LABEL: rows:
// CHECK: [[#@LINE+5]], #pragma acc loop gang, worker /* blockIdx.x threadIdx.y */
// CHECK-NEXT: [[#@LINE+6]], #pragma acc loop vector /* threadIdx.x 4 at a time */
// CHECK-NEXT: Generating implicit reduction(+:dot)
void rows(int n, double *restrict y, const double *restrict a, const double *restrict x) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    double dot = 0;
    for (int j = 0; j < n; j++) dot += a[i * n + j] * x[j];
    y[i] = dot;
  }
}

// CHECK-LABEL: steps:
// CHECK: [[#@LINE+6]], Loop carried dependence of a prevents parallelization
// CHECK-NEXT: What one iteration writes at line [[#@LINE+6]], another reads at line [[#@LINE+6]]; {{.*}}
// CHECK-NEXT: Sequential loop scheduled on host
// CHECK-NEXT: [[#@LINE+4]], Loop is parallelizable
void steps(int n, double *a) {
#pragma acc kernels
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n; i++) a[j * n + i] = a[j * n - i - 1];
}

// CHECK-LABEL: scatter:
// CHECK: [[#@LINE+7]], Size of a is unknown, so it must be present; a data clause would give it
// CHECK: [[#@LINE+7]], Complex loop carried dependence of a prevents parallelization
// CHECK-NEXT: {{.*}} another may write at line [[#@LINE+6]]; {{.*}} 'loop independent'
// CHECK-NEXT: Accelerator serial kernel generated
// CHECK-NEXT: Generating emulator code
// CHECK-NEXT: [[#@LINE+3]], #pragma acc loop seq
void scatter(int n, double *restrict a, const int *restrict place) {
#pragma acc kernels
  for (int i = 0; i < n; i++) a[place[i]] = i;
}

// CHECK-LABEL: histogram:
// CHECK: Atomic updates of count are gathered in shared memory
void histogram(int n, int *restrict count, const unsigned char *restrict pixel) {
#pragma acc parallel loop copy(count[0:256])
  for (int i = 0; i < n; i++) {
#pragma acc atomic
    count[pixel[i]]++;
  }
}

// CHECK-LABEL: repeated:
// CHECK: Unless present, a is copied on every pass of the loop at line [[#@LINE+4]]; {{.*}}
// CHECK: Generating implicit reduction(&&:positive)
int repeated(int n, double *a) {
  int positive = 1;
  for (int pass = 0; pass < 9; pass++) {
#pragma acc kernels
    for (int i = 0; i < n; i++) positive = positive && a[i] > pass;
  }
  return positive;
}

// RUN: gwcc -acc=emu,noautopar -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=MARKED
// MARKED-LABEL: unmarked:
// MARKED: [[#@LINE+4]], #pragma acc loop gang, vector
// MARKED-NEXT: [[#@LINE+5]], #pragma acc loop seq
void unmarked(int n, const double a[restrict n][n], double *restrict sums) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++) sum += a[i][j];
    sums[i] = sum;
  }
}
