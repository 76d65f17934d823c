// REQUIRES: toolkit
// RUN: gwcc -acc=gpu -gpu=keep,cc90 -c %s -o %t.o
// RUN: FileCheck %s < %t.ptx
// RUN: FileCheck %s --check-prefix=CONSTANT < %t.ptx

double a[100], b[100];

// A zero is replaced by 2^-53, of which this is the high word, and the result is multiplied by it.
// CHECK-LABEL: .entry quotient_{{[0-9]+}}_gpu(
// CHECK: selp.b32 %{{.*}}, 1017118720,
// CHECK: div.rn.f64
// CHECK: mul.f64
// CHECK: selp.f64
void quotient(int n) {
#pragma acc serial
  a[n] /= b[n];
}

// CONSTANT-LABEL: .entry constant_{{[0-9]+}}_gpu(
// CONSTANT-NOT: selp
// CONSTANT: div.rn.f64
// CONSTANT-NOT: selp
// CONSTANT: ret;
void constant(int n) {
#pragma acc serial
  a[n] = 3 / b[n];
}
