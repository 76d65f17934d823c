// Only fastmath lets a sum of squares start from its last term.
// REQUIRES: toolkit
// RUN: gwcc -acc=gpu -gpu=keep,cc90,fastmath -c %s -o %t.o
// RUN: FileCheck %s --check-prefix=FAST < %t.ptx
// RUN: gwcc -acc=gpu -gpu=keep,cc90 -c %s -o %t.o
// RUN: FileCheck %s --check-prefix=EXACT < %t.ptx

// FAST-NOT: {{mul|add}}.f64
// FAST: fma.rn.f64 {{.*}}, 0d3FE0000000000000;
// FAST-COUNT-2: fma.rn.f64
// FAST-NOT: {{mul|add}}.f64
// EXACT: add.f64 {{.*}}, 0d3FE0000000000000;
double p[4];

void soften(void) {
#pragma acc serial
  {
    double x = p[0], y = p[1], z = p[2];
    p[3] = x * x + y * y + z * z + 0.5;
  }
}
