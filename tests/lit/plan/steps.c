// The steps of whole functions, and the pass that defers waits.
// RUN: gwcc -acc=emu -w -c %s -o %t.o --print-after=waits 2>&1 | grep -v '^      ' | FileCheck %s
// RUN: gwcc -acc=emu -w -c %s -o %t.o --print-after=plan 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: gwcc -acc=multicore -w -c %s -o %t.o --print-after=waits 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: function passes
// NONE-NOT: {{later|deferred}}

void unknown(void);

// CHECK-LABEL: function passes
void passes(int n, int steps, double *restrict a) {
  // CHECK: directive at line [[#DATA:@LINE+3]]
  // CHECK-NEXT: map
  // CHECK-NEXT: wait{{$}}
#pragma acc data copy(a[0:n])
  for (int step = 0; step < steps; step++) {
    // CHECK: deferred wait, on a way out of line [[#@LINE-1]]
#pragma acc parallel loop
    for (int i = 0; i < n; i++) a[i] += 1;
  }
  // CHECK-DAG: end of the directive at line [[#DATA]]
  // CHECK-DAG: wait later
}

// CHECK-LABEL: function neighbours
void neighbours(int n, double *restrict a) {
  // CHECK: region at line [[#@LINE+5]]
  // CHECK-NEXT: map
  // CHECK-NEXT: launch
  // CHECK-NEXT: unmap
  // CHECK-NEXT: wait later
#pragma acc parallel loop present(a)
  for (int i = 0; i < n; i++) a[i] += 1;
  // CHECK: region at line [[#@LINE+3]]
  // CHECK: wait{{$}}
  // CHECK-NEXT: host, {{.*}}which can be observed
#pragma acc parallel loop present(a)
  for (int i = 1; i < n; i++) a[i] *= 2;
  unknown();
  // An asynchronous region would not wait in its place.
  // CHECK: region at line [[#@LINE+3]]
  // CHECK-NOT: later
  // CHECK: wait, unless it is asynchronous
#pragma acc parallel loop present(a)
  for (int i = 0; i < n; i++) a[i] -= 1;
#pragma acc parallel loop present(a) async
  for (int i = 0; i < n; i++) a[i] /= 3;
  // CHECK: directive at line [[#@LINE+2]]
  // CHECK-NEXT: transfer
#pragma acc update self(a[0:n]) wait
}

double scale;

// CHECK-LABEL: function aliased
void aliased(int n, double *a) {
  // CHECK: region at line [[#@LINE+5]]
  // CHECK-NEXT: test for aliases of scale
  // CHECK-NEXT: map
  // CHECK: wait
  // CHECK-NEXT: if there are some, map
#pragma acc kernels
  for (int i = 0; i < n; i++) a[i] *= scale;
}
