// Inlining all of these calls would make 2^24 copies of the last.
// RUN: gwcc -acc=emu -c %s -DROUTINES -o %t.o && gwcc -acc=emu %s %t.o -o %t && %t
#ifdef ROUTINES
int level0(int n) { return n + 1; }
#define LEVEL(name, below) int name(int n) { return n % 3 ? below(n / 2) : below(n + 7) * 2 % 1001; }
#define FOUR(a, b, c, d, below) LEVEL(a, below) LEVEL(b, a) LEVEL(c, b) LEVEL(d, c)
FOUR(a1, a2, a3, a4, level0)
FOUR(b1, b2, b3, b4, a4)
FOUR(c1, c2, c3, c4, b4)
FOUR(d1, d2, d3, d4, c4)
FOUR(e1, e2, e3, e4, d4)
FOUR(f1, f2, f3, top, e4)
#else
int top(int);
int main(void) {
  int a[40];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 40; i++)
    a[i] = top(i << 20);
  for (int i = 0; i < 40; i++)
    if (a[i] != top(i << 20))
      return 1;
  return 0;
}
#endif
