// A huge fallback has PTX and no cubin, is not optimised for the CPU, and is still right.
// REQUIRES: toolkit
// RUN: gwcc -acc=gpu,multicore,emu -O2 -gpu=cc90 %s -o %t
// RUN: env ACC_DEVICE_TYPE=host %t
// RUN: env ACC_DEVICE_TYPE=emu %t
// RUN: grep -ac '[.]text[.]add_[0-9]*_gpu' %t
// RUN: grep -ac '[.]entry add_[0-9]*_gpu_fallback' %t
// RUN: not grep -ac '[.]text[.]add_[0-9]*_gpu_fallback' %t
// RUN: gwcc -acc -O2 -S -emit-llvm %s -o - | FileCheck %s

// CHECK: define {{.*}} @add_{{[0-9]+}}_cpu(
// CHECK: splat (i32 12000)
// CHECK: optnone
// CHECK-NEXT: define {{.*}} @add_{{[0-9]+}}_cpu.
// CHECK-COUNT-12000: add i32 %{{.*}}, 1

#define TEN(x) x x x x x x x x x x

void add(int n, unsigned *to, const unsigned *from) {
#pragma acc kernels present(to[0:n], from[0:n])
  for (int i = 0; i < n; i++) {
    unsigned t = from[i];
    TEN(TEN(TEN(TEN(t++;) t++; t++;)))
    to[i] = t;
  }
}

int main(void) {
  unsigned all[101] = {0};
#pragma acc data copy(all)
  add(100, all + 1, all);
  return all[100] != 100 * 12000;
}
