// Schedules follow the card that runs the program: a product that fills a small card's tiles does not fill a large one's.
// RUN: gwcc -O1 -acc=emu %s -o %t
// RUN: env GANGWAY_ACC_NOTIFY=1 GANGWAY_ACC_EMU_MULTIPROCESSORS=2 %t 2>&1 | FileCheck %s --check-prefixes=SMALL,CHECK
// RUN: env GANGWAY_ACC_NOTIFY=1 GANGWAY_ACC_EMU_MULTIPROCESSORS=256 %t 2>&1 | FileCheck %s --check-prefixes=LARGE,CHECK
// SMALL: _gpu_tiled
// LARGE: _gpu emulated
// CHECK-NEXT: 64
#include <stdio.h>

enum { N = 128, K = 32 };
static float a[N][K], b[K][N], c[N][N];

int main(void) {
  for (int i = 0; i < N; i++)
    for (int k = 0; k < K; k++) a[i][k] = 1, b[k][i] = 2;
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      float sum = 0;
      for (int k = 0; k < K; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  printf("%g\n", c[N - 1][N - 1]);
}
