// Routines see the current value of globals that no directive names, and their stores come back.
#include <stdlib.h>

enum { n = 100 };
static double scale = 2;
static const int offsets[3] = {10, 20, 30};
static const char *const words[2] = {"a", "bcd"};
int seen[n];
double *table;
struct {
  int unused;
  int shift[2];
} settings = {0, {1, 2}};

__attribute__((noinline)) double weigh(int i) {
  static int bias = 5;
  seen[i]++;
  return scale * table[i] + offsets[i % 3] + settings.shift[i % 2] + words[i % 2][i % 2] + bias;
}

static int wrong(const double *out) {
  for (int i = 0; i < n; i++)
    if (out[i] != scale * i + offsets[i % 3] + settings.shift[i % 2] + (i % 2 ? 'c' : 'a') + 5)
      return 1;
  return 0;
}

int main(void) {
  double out[n];
  table = malloc(n * sizeof *table);
  for (int i = 0; i < n; i++)
    table[i] = i;
  for (int pass = 0; pass < 4; pass++) {
    scale = 2 + pass / 2;
    settings.shift[1] = pass;
#pragma acc data copy(seen) if (pass == 2)
#pragma acc parallel loop copyout(out) copyin(table[0:n])
    for (int i = 0; i < n; i++)
      out[i] = weigh(i);
    if (wrong(out))
      return 1;
  }
  for (int i = 0; i < n; i++)
    if (seen[i] != 4)
      return 2;
  free(table);
  return 0;
}
