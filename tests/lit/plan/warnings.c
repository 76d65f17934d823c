// RUN: gwcc -acc=emu -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: not gwcc -acc=emu -DNONE -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=NONE

void race(int n, double *a) {
#pragma acc parallel loop
  // CHECK: warnings.c:[[#@LINE+1]]: warning: this loop is declared parallel, but what one iteration writes to 'a' at line [[#@LINE+1]] another reads {{.*}} so the loop runs in order
  for (int i = 1; i < n; i++) a[i] = a[i - 1] + 1;
}

void scan(int n, double *a) {
  double running = 0;
#pragma acc parallel loop
  // CHECK: warnings.c:[[#@LINE+1]]: warning: this loop is declared parallel but runs in order: loop carried scalar dependence for running
  for (int i = 0; i < n; i++) a[i] = running += a[i];
}

int lost(int n, const double *a) {
  int found = 0;
  // CHECK: warnings.c:[[#@LINE+1]]: warning: 'found' is set in this construct and read after it; {{.*}} is lost; name it in a 'copy'
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    if (a[i] < 0) found = 1;
  return found;
}

void quiet(int n, double *a) {
  double temporary;
#pragma acc parallel loop
  for (int i = 0; i < n; i += 2) {
    temporary = a[i + 1];
    a[i] = temporary;
  }
}

#ifdef NONE
void none(int n, double *a) {
  // NONE: warnings.c:[[#@LINE+1]]: error: 'a' is in no data clause, which 'default(none)' requires
#pragma acc parallel loop default(none)
  for (int i = 0; i < n; i++) a[i] = 0;
}
#endif

int compact(int n, const double *a, double *out) {
  double *next = out;
  // CHECK: warnings.c:[[#@LINE+1]]: warning: 'next' is set in this construct and read after it; the standard makes it private, so its new value is lost
#pragma acc serial present(next[0:n])
  for (int i = 0; i < n; i++)
    if (a[i] > 0) *next++ = a[i];
  return next - out;
}

void forgotten(int n, double *a) {
  double work[4];
#pragma acc parallel loop
  // CHECK: warnings.c:[[#@LINE+1]]: warning: this loop is declared parallel, but what one iteration writes to 'work'
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 4; k++) work[k] = a[i] + k;
    for (int k = 0; k < 4; k++) a[i] *= work[k];
  }
}

void orphan(int n, double *a) {
#pragma acc data copy(a[0:n])
  // CHECK: warnings.c:[[#@LINE+1]]: warning: this loop is in no compute construct
#pragma acc loop
  for (int i = 0; i < n; i++) a[i] = 0;
}

#ifdef NONE
void doubling(int n, double *sums) {
  // NONE: warnings.c:[[#@LINE+1]]: error: an array reduction on a loop with an early exit or no fixed count of iterations is not supported yet
#pragma acc parallel loop reduction(+:sums[0:3])
  for (int i = 1; i < n; i *= 2) sums[i % 3] += i;
}
#endif

void unset(int n, double *a, double *b) {
  // CHECK: warnings.c:[[#@LINE+1]]: warning: 'copyout(a[0:n])' gives the device no values, but line [[#@LINE+5]] reads them before they are set
#pragma acc data copyout(a[0:n], b[0:n])
  {
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      b[i] = a[i] *= 2;
#pragma acc parallel loop
    for (int i = 0; i < n; i++) b[i] += 1;
  }
}
