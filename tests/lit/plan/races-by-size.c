// The sizes of a run decide whether these loops race. One that does gives the serial answer, and
// one that does not stays parallel.
// RUN: gcc %s -o %t.serial
// RUN: gwcc -acc=emu %s -o %t 2>&1 | count 0
// RUN: %t.serial > %t.want && env GANGWAY_ACC_EMU_ORDER=reverse %t | diff - %t.want
// RUN: %t.serial short > %t.want && env GANGWAY_ACC_NOTIFY=1 %t short 2> %t.log | diff - %t.want
// RUN: FileCheck %s --check-prefix=SHORT --implicit-check-not=fallback < %t.log
// SHORT-COUNT-6: launch
// RUN: gwcc -acc=emu -gpu=check %s -o %t && not %t 2>&1 | FileCheck %s --check-prefix=CHECKED
#include <stdio.h>

static long a[6000], b[6000];

int main(int count, char **words) {
  const int n = count > 1 ? 20 : 3000, m = 40;
  for (int i = 0; i < 6000; i++) a[i] = i * 37 % 1009, b[i] = i % 11;
#pragma acc parallel loop
  // CHECKED: races-by-size.c:[[#@LINE+1]]: error: kernel {{.*}} has a race on 'a'
  for (int i = 0; i < n; i++) a[i + 100] += a[i] % 5;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) b[i] = b[i + 1000] + 1;
#pragma acc parallel loop // It is too short to race on its first array.
  for (int i = 0; i < n / 3; i++) a[i + 1500] = a[i], b[i + 20] = b[i] + 1;
#pragma acc parallel loop
  for (int i = m; i < m + n; i++) a[i] = a[i - m] + 1;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) b[i] -= b[m];
#pragma acc parallel loop // Only the corners meet, and get one value.
  for (int i = 0; i < n / 50 + m; i++) a[i] = a[i * m] = a[i * m + m - 1] = 0;
  unsigned long hash = 0;
  for (int i = 0; i < 6000; i++) hash = (hash * 31 + a[i]) * 31 + b[i];
  printf("%lu\n", hash);
}
