// The atomics of a parallel loop come in any order, but after those of the pass before.
#include <stdio.h>
#include <string.h>

enum { N = 19, W = 150 };
static int x[2][N * W];

#define RELAY                                                                  \
  for (int i = 0; i < w; i++) {                                                \
    int before;                                                                \
    _Pragma("acc atomic read") before = y[k * w - 1 - i];                      \
    _Pragma("acc atomic write") y[k * w + i] = before + 1;                     \
  }
#define MASK                                                                   \
  for (int i = 0; i < w; i++) {                                                \
    _Pragma("acc atomic update") y[k * w + i] += 77;                           \
    _Pragma("acc atomic update") y[k * w - 1 - i] &= 21;                       \
  }

static void in_one_gang(int w, int *y) {
#pragma acc parallel num_gangs(1) copy(y[0:N * W]) // test-launches: parallel one-gang (it has one)
  for (int k = 1; k < N; k++) {
#pragma acc loop vector
    RELAY
  }
}

static void under_seq(int w, int *y) {
#pragma acc kernels loop seq copy(y[0:N * W])
  for (int k = 1; k < N; k++) {
#pragma acc loop independent
    RELAY
  }
}

static void unmarked(int w, int *y) {
#pragma acc kernels copy(y[0:N * W])
  for (int k = 1; k < N; k++) RELAY
}

static void two_operators(int w, int *y) {
#pragma acc parallel num_gangs(1) copy(y[0:N * W]) // test-launches: parallel one-gang (it has one)
  for (int k = 1; k < N; k++) {
#pragma acc loop vector
    MASK
  }
}

int main(void) {
  void (*const cases[])(int, int *) = {in_one_gang, under_seq, unmarked, two_operators};
  int bad = 0;
  for (int each = 0; each < 4; each++) {
    memset(x, 0, sizeof x);
    cases[each](W, x[0]);
    for (int k = 1; k < N; k++)
      for (int i = 0; i < W; i++)
        x[1][k * W + i] = each < 3 ? k : k < N - 1 ? 77 & 21 : 77;
    if (memcmp(x[0], x[1], sizeof x[0])) bad = printf("case %d is wrong\n", each);
  }
  return bad != 0;
}
