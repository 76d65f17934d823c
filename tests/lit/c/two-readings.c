// RUN: gwcc -acc=host -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=STANDARD
// RUN: gwcc -acc=host,legacy -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=VENDOR
// RUN: pgcc -ta=host -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=VENDOR
// RUN: gwcc -acc=host -w -fsyntax-only %s 2>&1 | count 0
void f(int n, double *a) {
  // STANDARD: :[[@LINE+2]]:25: warning: in 'a[n]', a subscript with no colon is read as one element
  // VENDOR: :[[@LINE+1]]:25: warning: in 'a[n]', a subscript with no colon is read as a length
#pragma acc update self(a[n])
  // STANDARD: :[[@LINE+2]]:27: warning: in 'a[n]'
  // VENDOR-NOT: warning:
#pragma acc update device(a[n])
}
