// Time loops, convergence loops and branches inside one kernels construct keep their serial meaning.
#include <stdio.h>
enum { N = 301, STEPS = 7 };

#define DEFINE(name, DIRECTIVE)                                                                    \
  static long name(int n, int steps, int mode, int *a, int *b) {                                   \
    long total = 0;                                                                                \
    int change = 1, rounds = 0, last = -1;                                                         \
    DIRECTIVE {                                                                                    \
      for (int t = 0; t < steps; t++) {                                                            \
        int shift = a[t] % 3;                                                                      \
        for (int i = t; i < n - 2; i++) b[i] = (a[i] + a[i + 2] + t + shift) % 1000;               \
        if (b[t + 5] % 2 == mode)                                                                  \
          for (int i = 0; i < n; i++) total += b[i];                                               \
        else                                                                                       \
          last = t;                                                                                \
        for (int i = 0; i < n; i++) a[i] = b[i];                                                   \
      }                                                                                            \
      while (change > 0) {                                                                         \
        change = 0;                                                                                \
        for (int i = 0; i < n; i++) {                                                              \
          change += a[i] > 3;                                                                      \
          a[i] /= 2;                                                                               \
        }                                                                                          \
        rounds++;                                                                                  \
      }                                                                                            \
      if (mode)                                                                                    \
        for (int i = 0; i < n; i++) b[i] += rounds;                                                \
      for (int k = 0; k < rounds; k++)                                                             \
        for (int i = 0; i < n; i++) b[i] += k * a[i];                                              \
    }                                                                                              \
    return total + 1000003L * rounds + 7919L * last;                                               \
  }
DEFINE(offloaded, _Pragma("acc kernels copy(a[0:n], b[0:n])")) // test-launches: parallel serial (code between the loops)
DEFINE(serial, )

int main(void) {
  int bad = 0;
  for (int run = 0; run < 4; run++) {
    int a[2][N], b[2][N], steps = run < 2 ? STEPS : 0;
    for (int i = 0; i < N; i++) a[0][i] = a[1][i] = i * 37 % 501, b[0][i] = b[1][i] = i;
    bad += offloaded(N, steps, run % 2, a[0], b[0]) != serial(N, steps, run % 2, a[1], b[1]);
    for (int i = 0; i < N; i++) bad += a[0][i] != a[1][i] || b[0][i] != b[1][i];
  }
  printf("%d wrong\n", bad);
  return bad != 0;
}
