// Strides and offsets that were computed before the construct leave every free loop parallel.
// RUN: gwcc -acc=emu -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=prevents
#define FOR(i, n) for (int i = 1; i < (n) - 1; i++)

void nests(double *a, int nx, int ny, int nz, int fields) {
  int plane = nx * ny, volume = plane * nz;
#pragma acc kernels present(a)
  // CHECK: [[@LINE+1]], #pragma acc loop gang, vector /* blockIdx.z
  FOR(k, nz) FOR(j, ny) FOR(i, nx) a[k * plane + j * nx + i] = 1;
#pragma acc kernels present(a)
  // CHECK: [[@LINE+1]], #pragma acc loop gang, vector collapse(2) /* blockIdx.z
  FOR(l, fields) FOR(k, nz) FOR(j, ny) FOR(i, nx) a[l * volume + (k * ny + j) * nx + i] = 2;
#pragma acc kernels present(a)
  // CHECK: [[@LINE+1]], #pragma acc loop gang, vector /* blockIdx.z
  FOR(k, nz) FOR(j, ny) FOR(i, nx) {
    int at = (k * ny + j) * nx + i;
    a[at] = a[volume + at] + a[2 * volume + at + nx];
  }
#pragma acc kernels present(a)
  // CHECK: Loop carried dependence of a prevents
  FOR(k, nz)
    // CHECK: [[@LINE+1]], #pragma acc loop gang, vector /* blockIdx.y
    FOR(j, ny) FOR(i, nx) a[k * plane + j * nx + i] += a[(k - 1) * plane + j * nx + i];
}
