// What the analyses find, before any rewrite.
// RUN: gwcc -acc=emu -w -c %s -o %t.o --print-after=analyse 2>&1 | FileCheck %s
// RUN: gwcc -acc=emu -w -c %s -o %t.o --print-after=data 2>&1 | FileCheck %s --check-prefix=DATA

void dependences(int n, int m, double *restrict a, const int *restrict index) {
#pragma acc kernels present(a, index)
  {
    // CHECK: loop at line [[#@LINE+3]]: parallel{{$}}
    // CHECK-NEXT: read a at 16*i[[#@LINE+2]] + 8
    // CHECK-NEXT: write a at 16*i[[#@LINE+1]]{{$}}
    for (int i = 0; i < n; i++) a[2 * i] = a[2 * i + 1];
    // CHECK: loop at line [[#@LINE+1]]: in order: Loop carried dependence of a
    for (int i = 0; i < n; i++) a[i + 1] = 2 * a[i];
    // CHECK: loop at line [[#@LINE+3]]: in order: Complex loop carried dependence of a
    // CHECK-NEXT: read index at 4*i[[#@LINE+2]]
    // CHECK-NEXT: write a at 8*?
    for (int i = 0; i < n; i++) a[index[i]] = i;
    // CHECK: loop at line [[#@LINE+2]]: parallel, if the host's test passes
    // CHECK-NEXT: loop at line [[#@LINE+2]]: parallel{{$}}
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) a[i * m + j] = 0;
  }
}

void scalars(int n, const double *restrict a, double *restrict out) {
  double sum = 0, most = 0, decayed = 0;
  int found = 0;
#pragma acc kernels
  {
    // CHECK: loop at line [[#@LINE+3]]: parallel
    // CHECK-DAG: carries sum: reduced by +
    // CHECK-DAG: carries most: reduced by max
    for (int i = 0; i < n; i++) {
      sum += a[i];
      if (a[i] > most) most = a[i];
    }
    // CHECK: loop at line [[#@LINE+2]]: parallel
    // CHECK-NEXT: carries found: assigned
    for (int i = 0; i < n; i++)
      if (a[i] < 0) found = 1;
    // CHECK: loop at line [[#@LINE+2]]: in order: Loop carried scalar dependence for decayed
    // CHECK-NEXT: carries decayed: dependent
    for (int i = 0; i < n; i++) decayed = decayed / 2 + a[i];
  }
  *out = sum + most + decayed + found;
}

double fixed[100];

void data(int n, double *named, double *set, double *some, const double *gathered, const int *index) {
  // DATA: region at line [[#@LINE+7]]
  // DATA-NEXT: copy named[0:n]{{$}}
  // DATA-DAG: copyout set, what the region touches
  // DATA-DAG: copy some, what the region may touch
  // DATA-DAG: look up gathered{{$}}
  // DATA-DAG: copyin index, what the region touches
  // DATA-DAG: copyin fixed, all of it
#pragma acc parallel loop copy(named[0:n])
  for (int i = 0; i < n; i++) {
    set[i] = gathered[index[i]] + fixed[index[i]];
    if (named[i]++ > 0) some[i] = 1;
  }
}
