// A kernel that gains nothing from later cards is compiled once, and its PTX serves every level.
// REQUIRES: toolkit
// RUN: gwcc -acc=gpu -gpu=keep,cc90 %s -o %t
// RUN: FileCheck %s < %t.ptx
// RUN: env LD_LIBRARY_PATH=%build/tests/fake-driver gwaccelinfo %t | FileCheck %s --check-prefix=INFO

// CHECK: .target sm_80{{$}}
// CHECK-NOT: sm_35
// CHECK: fma.rn.f64
// INFO: GPU Code: cubin for cc90, PTX for cc35, PTX for cc80
void scale(int n, double *a) {
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i < n; i++)
    a[i] = 3 * a[i] + 1;
}

int main(void) { return 0; }
