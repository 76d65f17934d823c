// RUN: not gwcc -acc=emu -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// CHECK: :[[@LINE+1]]:{{.*}} error: 'routine' must come just before a function
#pragma acc routine seq
int variable;
// CHECK: :[[@LINE+1]]:{{.*}} error: no function named 'missing' is declared
#pragma acc routine(missing) seq

#pragma acc routine seq
void twice(void);
// CHECK: :[[@LINE+1]]:{{.*}} error: 'twice' already has a 'routine' directive with another level
#pragma acc routine(twice) gang

double other(double);
// CHECK: :[[@LINE+1]]:{{.*}} error: 'other' cannot be called in this function's stead
#pragma acc routine seq bind(other)
int bound(int);

#pragma acc routine vector
void fill(int n, int *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: a 'gang' loop needs its function to be 'routine gang'
#pragma acc loop gang
  for (int i = 0; i < n; i++) a[i] = 0;
}

#pragma acc routine seq
void serial(int *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'fill' is a 'vector' routine, and cannot be called from a routine of a lower
  fill(1, a);
}

void region(int n, int *a) {
#pragma acc parallel loop gang worker
  for (int i = 0; i < n; i++) {
    fill(n, a);
#pragma acc loop vector
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'fill' is a 'vector' routine, and cannot be called inside a 'vector' loop
    for (int j = 0; j < n; j++) fill(n, a);
  }
}
