// RUN: not gwcc -acc=emu -ferror-limit=0 -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
struct linked { int n; struct linked *next; };

int items(int n, double *a, void *raw, struct linked list) {
  const int fixed[2] = {1, 2};
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'a[:]' in 'self' has no known length
#pragma acc update self(a[:])
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'n[0:1]' in 'self' takes a section of type 'int'
#pragma acc update self(n[0:1])
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'raw[0:n]' in 'self' has elements of the incomplete type 'void'
#pragma acc update self(raw[0:n])
  // CHECK: :[[@LINE+1]]:{{.*}} error: expected an integer, not a value of type 'double'
#pragma acc update self(a[0:n * 0.5])
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'n + 1' in 'self' is not a variable
#pragma acc update self(n + 1)
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'fixed' in 'self' would be written, but it is const
#pragma acc update self(fixed)
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'n' in 'attach' must be a pointer
#pragma acc enter data attach(n)
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'list' in 'reduction' must consist of numbers
#pragma acc parallel reduction(+:list)
  ;
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'a[0:2]' in 'reduction' must be an integer
#pragma acc parallel reduction(&:a[0:2])
  ;
  return 0;
}

int structure(int n, double *a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'return' cannot leave a 'parallel loop' construct
    if (a[i] < 0) return i;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'break' cannot leave a parallel loop
    if (a[i] < 0) break;
#pragma acc parallel loop
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'parallel loop' must be followed by a 'for' loop
  while (n) n--;
  // CHECK: :[[@LINE+1]]:{{.*}} error: the directive covers 2 loops, but only 1 can be found
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < n; i++) a[i] = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'collapse' takes a positive integer constant
#pragma acc parallel loop collapse(n)
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma acc parallel loop vector
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} error: a 'gang' loop cannot be inside a 'vector' loop
#pragma acc loop gang
    for (int j = 0; j < n; j++) a[j] = 0;
#pragma acc kernels
  {
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'parallel loop' cannot be inside a compute construct; use 'loop'
#pragma acc parallel loop
    for (int j = 0; j < n; j++) a[j] = 0;
  }
  goto inside;
#pragma acc data copy(n)
  {
  // CHECK: :[[@LINE+1]]:{{.*}} error: a jump to this label would enter the 'data' construct
  inside:
    n++;
  }
#pragma acc atomic update
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'atomic update' must be followed by a statement such as 'x++;'
  a[0] = a[1] + 1;
  return 0;
}

void bypass(int n) {
  if (n) goto late;
#pragma acc declare copy(n)
// CHECK: :[[@LINE+1]]:{{.*}} error: a jump to this label would enter the 'declare' construct
late:;
}

int global;
// CHECK: :[[@LINE+1]]:{{.*}} error: outside a function, 'declare' cannot have a 'copy' clause
#pragma acc declare copy(global)

void copies(int n) {
// CHECK: :[[@LINE+1]]:{{.*}} error: 'n' is reduced by two operators
#pragma acc parallel reduction(+ : n) reduction(max : n)
  n++;
// CHECK: :[[@LINE+1]]:{{.*}} error: 'n' is both 'private' and 'firstprivate'
#pragma acc parallel private(n) firstprivate(n)
  n++;
// CHECK: :[[@LINE+1]]:{{.*}} error: the size in 'num_gangs' must be positive, and is 0
#pragma acc parallel num_gangs(0)
  n++;
}
