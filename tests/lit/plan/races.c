// RUN: gwcc -acc=emu -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: gwcc -acc=emu -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=INFO

// INFO-LABEL: total:
// INFO: loop gang, vector
// INFO-NEXT: Generating implicit reduction(+:s)
void total(int n, const double *restrict a, double *restrict s) {
#pragma acc parallel loop
  // CHECK: races.c:[[#@LINE+1]]: warning: this loop is declared parallel, but what one iteration writes to 's' at line [[#@LINE+1]] another reads at line [[#@LINE+1]], so the race is removed, and the loop stays parallel; use 'reduction'
  for (int i = 0; i < n; i++) s[0] += a[i];
}

// The directive still vouches for the array whose subscripts come from data.
// INFO-LABEL: scatter:
// INFO: loop gang, vector
// INFO: Generating implicit private(work)
void scatter(int n, int m, double *restrict a, const int *restrict to, double *restrict work) {
#pragma acc parallel loop present(a, to, work)
  // CHECK: races.c:[[#@LINE+1]]: warning: {{.*}} writes to 'work' {{.*}} the loop stays parallel
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < m; k++) work[k] = i + k;
    for (int k = 0; k < m; k++) a[to[i]] = a[to[i]] * work[k] + 1;
  }
}

// INFO-LABEL: parity:
// INFO: loop gang, vector
// INFO: Updates of count are made atomic
void parity(int n, int *count) {
#pragma acc parallel loop copy(count[0:4])
  // CHECK: races.c:[[#@LINE+1]]: warning: {{.*}} writes to 'count' {{.*}} the loop stays parallel
  for (int i = 0; i < n; i++) count[i % 4] += i;
}

// INFO-LABEL: sweep:
// INFO: loop gang, vector
// INFO: Sequential loop scheduled on host
void sweep(int n, double a[n][n]) {
#pragma acc parallel loop
  // CHECK: races.c:[[#@LINE+1]]: warning: {{.*}} writes to 'a' {{.*}}, so the loop runs in order;
  for (int i = 1; i < n; i++)
#pragma acc loop
    for (int j = 1; j < n; j++) a[i][j] += a[i - 1][j - 1];
}

// INFO-LABEL: steps:
// INFO-COUNT-2: loop gang, vector
// INFO: Sequential loop scheduled on host
void steps(int n, int count, double *restrict a, double *restrict b) {
  // CHECK: races.c:[[#@LINE+1]]: warning: gangs do not wait for each other, but what one gang writes to '{{[ab]}}' at line {{[0-9]+}} another reads
#pragma acc parallel
  for (int step = 0; step < count / 8; step++) {
#pragma acc loop
    for (int i = 1; i < n; i++) b[i] = a[i - 1] + a[i + 1];
#pragma acc loop
    for (int i = 1; i < n; i++) a[i] = b[i];
  }
}

// Each gang needs only what it has stored itself, so one kernel does all the levels.
// INFO-LABEL: levels:
// INFO-NOT: scheduled on host
// INFO: Generating emulator code
// INFO-NOT: Generating emulator code
void levels(int n, int count, double a[restrict count][n], double *restrict flux) {
#pragma acc parallel
  for (int k = 1; k < count; k++) {
#pragma acc loop gang(static:1) vector
    for (int i = 0; i < n; i++) flux[i] = flux[i] * a[k - 1][i];
#pragma acc loop gang(static:1) vector
    for (int i = 0; i < n; i++) a[k][i] += flux[i];
  }
}

// INFO-LABEL: either_way:
// INFO: loop gang, vector
// INFO: Generating implicit private(work)
void either_way(int n, double *restrict a) {
  double work[5];
#pragma acc parallel loop present(a)
  // CHECK: races.c:[[#@LINE+1]]: warning: {{.*}} writes to 'work' {{.*}} the loop stays parallel
  for (int i = 0; i < n; i++) {
    if (a[i] > 0)
      for (int k = 0; k < 5; k++) work[k] = a[i] + k;
    else
      for (int k = 0; k < 5; k++) work[k] = a[i] * k;
    for (int k = 0; k < 5; k++) a[i] += work[4 - k];
  }
}

// INFO-LABEL: position:
void position(int n, const double *a, double *best, int *where) {
#pragma acc parallel loop present(a, best, where)
  // CHECK: races.c:[[#@LINE+1]]: warning: {{.*}} writes to 'best' {{.*}}, so the loop runs in order;
  for (int i = 0; i < n; i++)
    if (a[i] > *best) *best = a[i], *where = i;
}

// None of these is a race for all inputs.
// INFO-LABEL: parallel:
// INFO-NOT: loop seq
// INFO-NOT: serial kernel
void parallel(int n, int m, int shift, double *a, double rows[][2], const int *to, int *found) {
#pragma acc parallel loop present(a, found)
  for (int i = 0; i < n; i++) found[0] = 1, found[1] = m, a[i] = 0;
#pragma acc parallel loop present(a, to)
  for (int i = 0; i < n; i++) a[to[i]] += 1;
#pragma acc parallel loop present(a, found)
  for (int i = 0; i < n; i++)
    if (!found[0] && a[i] < 0) found[0] = i;
#pragma acc parallel loop present(a, to, rows)
  for (int i = 0; i < n; i++)
    if (to[i] == shift) rows[0][0] = rows[0][0] * a[i] + 1;
#pragma acc parallel loop present(a, rows)
  for (int i = 0; i < n; i++)
    if (i / m == shift && i % m == 0 && a[i] > 0) rows[0][0] *= a[i];
#pragma acc parallel loop present(a, to)
  for (int i = 1; i < n; i++)
    if (to[i]) a[i] = a[i - 1];
#pragma acc parallel loop present(a)
  for (int i = 0; i < n; i++) a[i] = a[i + shift];
#pragma acc parallel loop present(a)
  for (int i = 0; i < n; i++) a[i] = a[i + 1000];
#pragma acc parallel loop present(a)
  for (int i = 0; i < n; i++)
    if (i % 2) a[i] = a[i - 1];
#pragma acc parallel loop present(a)
  for (int i = 0; i < n; i++)
    if (i == 0) a[n] = 1;
#pragma acc parallel loop collapse(2) present(a, to)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] = a[j * n + i] = to[i * n + j] + to[j * n + i];
#pragma acc parallel loop collapse(2) present(rows)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) rows[i][j] += 1;
#pragma acc parallel loop present(a)
  for (int i = 0; i < n; i++) {
#pragma acc atomic
    a[0] += i;
  }
}
