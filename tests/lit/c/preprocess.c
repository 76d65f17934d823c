// RUN: gwcc -acc=host -E %s -o %t.i
// RUN: FileCheck %s < %t.i
// RUN: gwcc -acc=host -fsyntax-only %t.i
#define COUNT 12
// CHECK: long version = 202506;
long version = _OPENACC;
void f(double *a) {
  // CHECK: _Pragma("acc update self ( a [ 0 : 12 ] )")
#pragma acc update self(a[0:COUNT])
}
