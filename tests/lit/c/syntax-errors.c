// RUN: not gwcc -acc=emu -ferror-limit=0 -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not ls %t.o
void f(int n, double *a) {
  // CHECK: :[[@LINE+1]]:13: error: unknown OpenACC directive 'paralel'; did you mean 'parallel'?
#pragma acc paralel
  // CHECK: :[[@LINE+1]]:22: error: unknown clause 'copyn'; did you mean 'copy{{.*}}'?
#pragma acc parallel copyn(a[0:n])
  // CHECK: :[[@LINE+1]]:22: error: unknown clause 'for'; did you mean 'loop'?
#pragma acc parallel for
  // CHECK: :[[@LINE+1]]:18: error: 'loop' cannot have a 'copy' clause
#pragma acc loop copy(a[0:n])
  // CHECK: :[[@LINE+1]]:24: error: this '[' has no partner
#pragma acc data copy(a[0:n)
  // CHECK: :[[@LINE+1]]:24: error: in C and C++ a section is written 'a[start:length]'
#pragma acc data copy(a(1:n))
  // CHECK: :[[@LINE+1]]:{{.*}} error: a section has no stride
#pragma acc data copy(a[0:n:2])
  // CHECK: :[[@LINE+1]]:{{.*}} error: expected a variable
#pragma acc data copy()
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'zero' is not a modifier of 'copyin'
#pragma acc data copyin(zero: a[0:n])
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'reduction' needs one of + * max min
#pragma acc parallel reduction(n)
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'seq' cannot be combined with 'gang'
#pragma acc loop gang seq
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'async' appears twice
#pragma acc parallel async(1) async(2)
  // CHECK: :[[@LINE+1]]:{{.*}} error: only one expression is allowed here
#pragma acc parallel async(1, 2)
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'copy' cannot follow 'device_type'
#pragma acc parallel device_type(nvidia) copy(n)
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'update' needs a 'self', 'host' or 'device' clause
#pragma acc update async
  // CHECK: :[[@LINE+1]]:{{.*}} error: C and C++ have no 'end' directives
#pragma acc end data
  // CHECK: :[[@LINE+1]]:25: error: use of undeclared identifier 'b'
#pragma acc update self(b[0:n])
}

int global;
// CHECK: :[[@LINE+1]]:9: error: 'update' is executed, so it must be inside a function
#pragma acc update device(global)
