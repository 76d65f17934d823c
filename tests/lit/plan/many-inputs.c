// A kernel may have more inputs than the parameters of a launch can hold, and a loop of the host
// around it.
// RUN: gwcc -acc=emu,multicore %s -o %t && %t && env ACC_DEVICE_TYPE=multicore %t
// RUN: gwcc -acc=gpu -gpu=cc90 %s -o %t.gpu

#define TEN(f, p) f(p##0) f(p##1) f(p##2) f(p##3) f(p##4) f(p##5) f(p##6) f(p##7) f(p##8) f(p##9)
#define HUNDRED(f, p) TEN(f, p##0) TEN(f, p##1) TEN(f, p##2) TEN(f, p##3) TEN(f, p##4) \
  TEN(f, p##5) TEN(f, p##6) TEN(f, p##7) TEN(f, p##8) TEN(f, p##9)
#define ALL(f) HUNDRED(f, 1) HUNDRED(f, 2) HUNDRED(f, 3) HUNDRED(f, 4) HUNDRED(f, 5) HUNDRED(f, 6)
#define DECLARE(n) double x##n = n;
#define ADD(n) +x##n

static double a[3][3000];
int main(void) {
  ALL(DECLARE)
#pragma acc kernels
  for (int step = 1; step < 3; step++)
    for (int i = 0; i < 3000; i++) a[step][i] = a[step - 1][2999 - i] + step ALL(ADD);
  return a[2][7] != 3 + 600 * (100 + 699);
}
