// REQUIRES: toolkit
// RUN: gwcc -acc=gpu -gpu=keep,cc90 -c %s -o %t.o
// RUN: FileCheck %s < %t.ptx
// RUN: gwcc -acc=gpu -gpu=keep,cc90 -DPLANES -c %s -o %t.o
// RUN: FileCheck %s --check-prefix=PLANES < %t.ptx

#ifndef PLANES
double a[64][100], b[64][100];
int place[100];

// The load of b goes ahead of the store to a. The last load may read that store, and stays.
// CHECK-LABEL: .entry step_{{[0-9]+}}_gpu(
// The first store of a kernel signs it in.
// CHECK: st.global
// CHECK-NOT: st.global
// CHECK-COUNT-2: ld.global.b64
// CHECK-NOT: ld.global.b64
// CHECK: st.global.b64
// CHECK: ld.global.b64
// CHECK: st.global.b64
void step(int n) {
#pragma acc serial
  {
    a[0][n] /= 3;
    b[0][n] += a[0][place[n]];
  }
}
#else
// Only the host can tell that the planes are apart.
// PLANES-LABEL: .entry sweep_{{[0-9]+}}_gpu(
// PLANES-COUNT-2: st.global
// PLANES-NOT: ld.global
// PLANES: st.global
// PLANES-NOT: ld.global
// PLANES: st.global
void sweep(int n, double c[3][n][n]) {
#pragma acc parallel loop present(c[0 : 3])
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++) {
      c[0][i][j] -= c[0][i - 1][j];
      c[1][i][j] -= c[1][i - 1][j] * c[0][i][j];
      c[2][i][j] -= c[2][i - 1][j] * c[1][i][j];
    }
}
#endif
