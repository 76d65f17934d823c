// A core gets several gangs where each has work enough, and the answers do not depend on which
// thread runs which.
// RUN: gwcc -O2 -acc=multicore,host %s -o %t
// RUN: env NV_ACC_NOTIFY=1 ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t 2>%t.log
// RUN: FileCheck %s --input-file=%t.log
// RUN: env NV_ACC_NOTIFY=1 ACC_DEVICE_TYPE=host %t 2>%t.log
// RUN: FileCheck %s --input-file=%t.log --check-prefix=HOST --implicit-check-not=num_gangs={{[2-9]}}
// HOST: num_gangs=1
#include <assert.h>

enum { N = 1 << 22 };
static int a[N];

// CHECK: function=fill {{.*}} num_gangs=3{{ |$}}
// CHECK: function=fill {{.*}} num_gangs=96{{ |$}}
static void fill(int n) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i] = i % 7;
}

// CHECK: function=triangle {{.*}} num_gangs=3{{ |$}}
// CHECK: function=triangle {{.*}} num_gangs=24{{ |$}}
static long triangle(int n) {
  long sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      sum += a[j] + 1 - (j % 7);
  return sum;
}

// CHECK: function=count {{.*}} num_gangs=3{{ |$}}
// CHECK: function=count {{.*}} num_gangs=3{{ |$}}
static void count(void) {
  int reduced[7] = {0}, updated[7] = {0};
#pragma acc parallel loop reduction(+ : reduced)
  for (int i = 0; i < N; i++)
    reduced[a[i]]++;
#pragma acc parallel loop copy(updated)
  for (int i = 0; i < N; i++) {
#pragma acc atomic update
    updated[a[i]]++;
  }
  for (int k = 0; k < 7; k++)
    assert(reduced[k] == (N + 6 - k) / 7 && updated[k] == reduced[k]);
}

// CHECK: function=rounded {{.*}} num_gangs=24{{ |$}}
static float rounded(void) {
  float sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += 1.0F / (float)(1 + a[i] + (i >> 10));
  return sum;
}

// Gangs do not keep storing to the same cache lines.
// CHECK: function=interleaved {{.*}} num_gangs=3{{ |$}}
static void interleaved(int n) {
  int bins[7][64] = {0};
#pragma acc parallel loop copy(bins)
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < n + i; j++)
      bins[a[j]][i]++;
  for (int i = 0; i < 64; i++)
    assert(bins[0][i] == (n + i + 6) / 7);
}

int main(void) {
  fill(1000);
  fill(N);
  assert(triangle(50) == 50 * 49 / 2);
  assert(triangle(4000) == 4000 * 3999 / 2);
  count();
  const float first = rounded();
  for (int again = 0; again < 20; again++)
    assert(rounded() == first);
  interleaved(100000);
  return 0;
}
