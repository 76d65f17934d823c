// Nests that are privatised, promoted and distributed together give what their serial form does.
#include <string.h>
enum { N = 70, M = 50 };
static int in[N * M + 1], out[2][N * M], sums[2][N], t[2][4];

// The statements that set and read a private array stay in one loop.
#define ROWS(pass, directive)                                                                      \
  directive for (int i = 0; i < n; i++) {                                                          \
    int row = i;                                                                                   \
    for (int j = i; j < m; j += 2) {                                                               \
      for (int q = 0; q < 4; q++) work[q] = in[i * m + j] + q;                                     \
      if (j > 2) work[1] = 7;                                                                      \
      out[pass][i * m + j] = work[3] + work[1];                                                    \
      row += work[j & 3];                                                                          \
    }                                                                                              \
    sums[pass][i] += row;                                                                          \
  }

static void rows(int n, int m) {
  int work[4] = {0};
  ROWS(0, )
  memcpy(t[0], work, sizeof work);
  memset(work, 0, sizeof work);
  ROWS(1, _Pragma("acc kernels"))
  memcpy(t[1], work, sizeof work);
}

// Unsigned subscripts, a guard and a remainder, with no data clause.
static int ring(unsigned n, unsigned m, int *to, const int *from) {
#pragma acc kernels
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < m; j++) to[i * m + j] = from[i * m + j] + (j > 0 ? from[j - 1] : 0);
#pragma acc kernels
  for (int i = 0; i < (int)n; i++) to[i] += from[(i + 1) % (int)n];
  int wrong = 0;
  for (unsigned at = 0; at < n * m; at++)
    wrong += to[at] != from[at] + (at % m ? from[at % m - 1] : 0) + (at < n ? from[(at + 1) % n] : 0);
  return wrong;
}

int main(void) {
  for (int at = 0; at <= N * M; at++) in[at] = at * 7 % 23;
  rows(N, M);
  if (memcmp(out[0], out[1], sizeof out[0]) || memcmp(sums[0], sums[1], sizeof sums[0]) ||
      memcmp(t[0], t[1], sizeof t[0]))
    return 1;
  return ring(N, M, out[0], in) ? 2 : 0;
}
