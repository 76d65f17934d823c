// A computed num_gangs is a limit, and fixes the grid only where it holds something back.
// RUN: gwcc -acc=emu -O2 %s -o %t
// RUN: env GANGWAY_ACC_NOTIFY=1 %t 2>&1 | FileCheck %s
#include <stdio.h>

enum { N = 40, ROW = 300 };
static int cube[N][N][N], line[4000];

static void planes(int gangs, int n) {
#pragma acc parallel loop gang num_gangs(gangs) num_workers(2) vector_length(32)
  for (int k = 0; k < n; k++)
#pragma acc loop worker
    for (int j = 0; j < n; j++)
#pragma acc loop vector
      for (int i = 0; i < n; i++) cube[k][j][i] += k + j + i;
}

static void fixed(int n) {
#pragma acc parallel loop gang num_gangs(N) num_workers(2) vector_length(32)
  for (int k = 0; k < n; k++)
#pragma acc loop worker
    for (int j = 0; j < n; j++)
#pragma acc loop vector
      for (int i = 0; i < n; i++) cube[k][j][i] += k + j + i;
}

static long flat(int gangs, int n) {
  long sum = 0;
#pragma acc parallel loop gang vector num_gangs(gangs) vector_length(256) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += line[i] += i;
  return sum;
}

static long rows(int gangs, int n) {
  long all = 0;
#pragma acc parallel loop gang num_gangs(gangs) num_workers(4) vector_length(32) reduction(+ : all)
  for (int j = 0; j < n; j++) {
    long sum = 0;
#pragma acc loop worker vector reduction(+ : sum)
    for (int i = 0; i < ROW; i++) sum += i + j;
    all += sum % 1000;
  }
  return all;
}

int main(void) {
  // CHECK: function=planes {{.*}} grid=1x7x40 block=40x6
  planes(N, N);
  // CHECK: function=planes {{.*}} grid=1x7x40 block=40x6
  planes(N - 1, N);
  // CHECK: function=planes {{.*}} grid=1x1x3 block=40x6
  planes(3, N);
  // CHECK: function=fixed {{.*}} grid=40 block=32x2
  fixed(N);
  int wrong = 0;
  for (int at = 0; at < N * N * N; at++)
    wrong += cube[at / N / N][at / N % N][at % N] != 4 * (at / N / N + at / N % N + at % N);
  // CHECK: function=flat {{.*}} block=32 kernel
  wrong += flat(16, 4000) != 7998000;
  // CHECK: function=flat {{.*}} grid=15 block=256
  wrong += flat(15, 4000) != 2 * 7998000;
  // CHECK: function=rows {{.*}} grid=3 block=32x4
  wrong += rows(10, 10) != 5000;
  // CHECK: function=rows {{.*}} grid=9 block=32x4
  wrong += rows(9, 10) != 5000;
  // CHECK: 0 wrong
  fprintf(stderr, "%d wrong\n", wrong);
}
