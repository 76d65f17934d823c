// A small grid that keeps changing is rounded up, so that its launches replay alike. That of a sum is not.
// RUN: gwcc -acc=emu %s -o %t
// RUN: env GANGWAY_ACC_NOTIFY=1 %t 2>&1 | FileCheck %s
// RUN: gwcc -acc=emu -gpu=nofuse %s -o %t
// RUN: env GANGWAY_ACC_NOTIFY=1 %t 2>&1 | FileCheck %s --check-prefix=ALONE --implicit-check-not=grid=8
// CHECK-COUNT-4: grid=7 block
// CHECK: grid=8 block
// CHECK-NEXT: grid=5 block
// CHECK-NEXT: grid=8 block
// CHECK-NEXT: grid=6 block
// CHECK-NEXT: grid=8 block
// CHECK-NEXT: grid=7 block
// CHECK-NEXT: 21504 21504
// ALONE: 21504 21504
#include <stdio.h>

int a[7 * 256];

int main(void) {
  long sum = 0, wanted = 0;
  for (int pass = 0; pass < 21; pass++) {
    const int n = (pass % 7 + 1) * 256;
#pragma acc parallel loop copy(a)
    for (int i = 0; i < n; i++) a[i] += pass + 1;
    wanted += n;
#pragma acc parallel loop reduction(+ : sum) copy(a)
    for (int i = 0; i < n; i++) {
      sum += a[i] == pass + 1;
      a[i] = 0;
    }
  }
  printf("%ld %ld\n", sum, wanted);
}
