// A `loop seq` may be any loop, and may be left by break or return.
enum { N = 40 };

#pragma acc routine
static int first_divisor(int n) {
#pragma acc loop seq
  for (int d = 2; d < n; d++)
    if (n % d == 0) return d;
  return n;
}

int main(void) {
  int out[N], bad = 0;
#pragma acc parallel loop copyout(out)
  for (int i = 0; i < N; i++) {
    int halvings = 0, rest = i + 2, k;
#pragma acc loop seq
    while (rest % 2 == 0) rest /= 2, halvings++;
#pragma acc loop seq
    for (k = 0; k < 100; k++) {
#pragma acc cache(out[i:1])
      halvings += 10;
      if (k == 2) break;
    }
    out[i] = 100 * first_divisor(i + 2) + halvings;
  }
  for (int i = 0; i < N; i++) bad += out[i] != 100 * first_divisor(i + 2) + 30 + __builtin_ctz(i + 2);
  return bad != 0;
}
