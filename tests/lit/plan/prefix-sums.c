// Which loops are prefix sums. The others keep their order, and so their rounding.
// RUN: gwcc -acc=emu -w -c %s -o %t.o --print-after=schedule 2>&1 | FileCheck %s --implicit-check-not=scan
// RUN: gwcc -acc=emu -w -c %s -o %t.o -Minfo=accel 2>&1 | FileCheck %s --check-prefix=INFO --implicit-check-not="prefix sum"
// RUN: gwcc -acc=emu -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=NOTE

#define RESTRICT double *restrict a, double *restrict b

void whole(int n, double *a, double *b) {
  double s = 0;
  // CHECK: if a is apart from b
  // CHECK-NEXT: kernel at line [[#@LINE+9]]: one gang
  // CHECK-NEXT: simt: scan, if the sizes suit it
  // CHECK-NEXT: loop at line [[#@LINE+7]]: block.x thread.x
  // CHECK-NEXT: simt: scan_short, if the sizes suit it
  // CHECK: cpu: cores
  // CHECK-NEXT: loop at line [[#@LINE+4]]: in order
  // CHECK-NEXT: otherwise
  // INFO: If long, the loop at line [[#@LINE+2]] runs as a parallel prefix sum of s, which reorders the additions
#pragma acc kernels
  for (int i = 0; i < n; i++) b[i] = s += a[i];
}

void offsets(int n, const int *restrict counts, int *restrict starts) {
  // CHECK: simt: scan, if
  // CHECK: simt: scan_short, if
  // INFO: If long, the loop at line [[#@LINE+2]] runs as a parallel prefix sum of starts{{$}}
#pragma acc kernels
  for (int i = 0; i < n; i++) starts[i + 1] = starts[i] + counts[i];
}

void declared_parallel(int n, RESTRICT) {
  double s = 0;
  // CHECK: simt: scan, if
  // CHECK: simt: scan_short, if
  // INFO: If long, the loop at line [[#@LINE+4]] runs as a parallel prefix sum of s
  // NOTE: prefix-sums.c:[[#@LINE+3]]: warning: this loop is declared parallel but runs in order
  // NOTE: prefix-sums.c:[[#@LINE+2]]: note: If long, the loop at line [[#@LINE+2]] runs as a parallel prefix sum
#pragma acc parallel loop
  for (int i = 0; i < n; i++) b[i] = s += a[i];
}

// The host would have to wait for the condition.
void asynchronous(int n, RESTRICT) {
#pragma acc kernels async present(a, b)
  if (a[0] > 0) {
    double s = 0;
    for (int i = 0; i < n; i++) b[i] = s += a[i];
  }
}

// CHECK: region at line [[#@LINE+3]]
void told_to_keep_order(int n, RESTRICT) {
  double s = 0;
#pragma acc serial
  for (int i = 0; i < n; i++) b[i] = s += a[i];
#pragma acc kernels loop seq
  for (int i = 0; i < n; i++) b[i] = s += a[i];
#pragma acc parallel loop
  for (int j = 0; j < n; j++) {
    double t = 0;
#pragma acc loop seq
    for (int i = 0; i < n; i++) b[j * n + i] = t += a[j * n + i];
  }
}

void other_recurrences(int n, RESTRICT) {
  double s = 0, t = 0;
#pragma acc kernels
  {
    for (int i = 0; i < n; i++) b[i + 1] = b[i] + a[i];
    for (int i = 0; i < n; i++) b[i] = s = s / 2 + a[i];
    for (int i = 0; i < n; i++) b[i] = s = a[i] - s;
    for (int i = 0; i < n; i++) b[i] = s += s < 9 ? a[i] : 0;
    for (int i = 0; i < n; i++) b[i] = s = a[i] < 0 ? 0 : s + a[i];
    for (int i = 0; i < n; i++) b[i] = t += s += a[i];
    for (int i = 0; i < n; i++) a[i + 1] = s += a[i];
    for (int i = 0; i < n; i++) b[(int)(s += a[i])] = i;
    for (int i = 0; i < 9; i++) b[i] = s += a[i];
  }
}
