// REQUIRES: toolkit
// RUN: gwcc -acc=gpu -O0 -gpu=keep,cc35,cc90 %s -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,EXACT --implicit-check-not=ld.b64 < %t.ptx
// RUN: not gwaccelinfo %t.ptx 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: env LD_LIBRARY_PATH=%build/tests/fake-driver gwaccelinfo %t | FileCheck %s --check-prefix=INFO
// RUN: gwcc -acc=gpu -gpu=keep,cc90,fastmath,lineinfo,maxregcount:40 %s -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,FAST < %t.ptx
#include <math.h>

// CHECK: .version 7.4
// CHECK-NEXT: .target sm_80{{$}}
// CHECK: .entry apply_[[@LINE+15]]_gpu(
// FAST: .maxnreg 40
// FAST: .loc
// CHECK: ld.global.nc.b32
// EXACT: sqrt.rn.f32
// FAST: rsqrt.approx
// CHECK: st.global.b32
// CHECK: {{atom|red}}{{.*}}.global.add.f64

// OTHER: is not a program or shared library that Gangway linked
// INFO: Targets: gpu
// INFO: GPU Code: {{.*}}cubin for cc90, PTX for cc35, PTX for cc80
// INFO: Runs: cubin for cc90
// INFO: Default Target: cc90
void apply(int n, const float *restrict in, float *restrict out, double *restrict sums) {
#pragma acc parallel loop copyin(in[0:n]) copyout(out[0:n]) copy(sums[0:n])
  for (int i = 0; i < n; i++) {
    out[i] = 3 / sqrtf(in[i]);
#pragma acc atomic
    sums[i / 2] += 1;
  }
}

int main(void) { return 0; }
