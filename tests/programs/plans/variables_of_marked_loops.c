// A marked loop's variable is private to it, whether or not a clause says so. A flag that a loop
// would combine by && or || keeps its value if no iteration does.
int main(int argc, char **argv) {
  enum { N = 40 };
  int a[N][N], i, j, k = 7, after = 0, *p, wrong = 0;
#pragma acc parallel loop collapse(2) private(i, j) copyout(a)
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++) a[i][j] = i;
#pragma acc parallel loop gang private(i, j, p) copy(a)
  for (i = 0; i < N; i++)
#pragma acc loop vector private(p)
    for (p = a[i]; p < a[i] + N; p++) *p += 1;
#pragma acc kernels copy(a, after) // test-launches: serial (code between the loops)
  {
    int own = 1000;
#pragma acc loop
    for (own = 0; own < N; own++) a[0][own] += 2; // test-launches: parallel
#pragma acc loop independent private(k)
    for (k = 0; k < N; k++) a[1][k] += 1;
    after = own + k;
    k = 9;
  }
  for (i = 0; i < N * N; i++) wrong += a[i / N][i % N] != (i < 2 * N ? 3 : i / N + 1);

  struct { int at, other; } counter;
  int kept = 1000, seen = 0;
#pragma acc parallel loop private(counter) copy(a)
  for (counter.at = 0; counter.at < N; counter.at++) a[2][counter.at] = counter.at;
#pragma acc kernels loop seq private(kept) copy(a)
  for (kept = 0; kept < N; kept++) a[2][kept] += 1; // test-launches: serial ('seq')
#pragma acc serial copy(a, seen)
  {
#pragma acc loop
    for (kept = 0; kept < N; kept++) a[2][kept] += 1;
    seen = kept;
  }
#pragma acc kernels copy(a)
  {
#pragma acc loop seq
    for (kept = 0; kept < 2; kept++) a[3][kept] = 0; // test-launches: serial ('seq')
    a[3][0] = kept;
#pragma acc loop independent
    for (int row = 4; row < N; row++) { // test-launches: parallel
#pragma acc loop seq
      for (j = 0; j < row; j++) a[row][j] = 0;
      a[row][0] = j;
    }
  }
  wrong += a[3][0] != 1000 || a[9][0] != 9;
  wrong += a[2][N - 1] != N + 1 || kept != 1000 || seen != 1000;

  int all = 5, any = 6, odd = 7, touched = 8, none = argc - 1;
#pragma acc kernels
  for (int i = 0; i < none; i++) all = all && a[0][i]; // test-launches: parallel one-gang (no iterations)
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    if (a[0][i] < 0) any = any || a[1][i];
    if (a[0][i] < 0) odd = (odd != 0) != (a[1][i] > 0);
    if (i == 3) touched = touched && a[1][i];
  }
  return wrong || after != 1007 || k != 9 || all != 5 || any != 6 || odd != 7 || touched != 1;
}
