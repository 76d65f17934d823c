// The directives that came before OpenACC, whose sections are [first:last].
#include <accel.h>
#include <assert.h>
#include <stdlib.h>

#ifndef _ACCEL
#error _ACCEL is not defined
#endif

enum { n = 40, m = 6 };
static float table[n];
#pragma acc mirror(table)

static void addTable(float *restrict a, int count) {
#pragma acc reflected(a[0 : count - 1])
#pragma acc region for parallel(4) vector(32) kernel
  for (int i = 0; i < count; i++) a[i] += table[i];
}

int main(void) {
  acc_init(acc_device_nvidia);
  float *a = calloc(n, sizeof *a), *t = calloc(n, sizeof *t), grid[n][m] = {0};
  for (int i = 0; i < n; i++) table[i] = i;
#pragma acc updatein(table)
#pragma acc data region copyin(a[0 : n - 1]) local(t[0 : n - 1]) copyout(grid[2 : n - 1][0 : m - 1])
  {
    addTable(a, n);
#pragma acc update host(a[3 : 5])
    assert(a[3] == 3 && a[5] == 5);
    if (acc_get_device() == acc_device_nvidia) assert(a[2] == 0 && a[6] == 0);
    a[n - 1] = -1;
#pragma acc region update device(a[n - 1 : n - 1]) updateout(a[0 : n - 1])
    {
#pragma acc for host(2), parallel, unroll(4) cache(a[i - 1 : i + 1])
      for (int i = 0; i < n; i++) t[i] = 2 * a[i];
#pragma acc for independent shortloop
      for (int i = 2; i < n; i++) {
#pragma acc for seq
        for (int j = 0; j < m; j++) grid[i][j] = t[i] + j;
      }
#pragma acc for host
      for (int i = 1; i < n; i++) a[i] += a[i - 1]; // test-launches: serial ('for host' asks for it)
    }
    assert(a[n - 1] == (n - 1) * (n - 2) / 2 - 1);
#pragma acc compare(a[0 : n])
  }
  assert(grid[1][0] == 0 && grid[2][0] == 4 && grid[n - 1][m - 1] == -2 + m - 1);
}

// test-warns: 30
