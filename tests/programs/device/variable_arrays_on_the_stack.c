// Arrays of odd sizes, beyond a GPU's default stack, in routines that call others.
#include <math.h>

__attribute__((noinline)) static double total(int n, const double *values, const char *signs) {
  double sum = 0;
  for (int k = 0; k < n; k++)
    sum += signs[k] * values[k];
  return sum;
}

static double work(int n) {
  char signs[n];
  double values[n];
  for (int k = 0; k < n; k++) {
    signs[k] = k % 3 - 1;
    values[k] = round(pow(k + 1, 2 + n % 2));
  }
  return total(n, values, signs);
}

int main(void) {
  double got[400];
#pragma acc parallel loop copyout(got)
  for (int i = 0; i < 400; i++)
    got[i] = work(i + 1);
  for (int i = 0; i < 400; i++)
    if (got[i] != work(i + 1))
      return 1;
  return 0;
}
