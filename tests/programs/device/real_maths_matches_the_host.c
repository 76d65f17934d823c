// Every real function of the C library that device code has, in both precisions.
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>

#define FUNCTIONS(X, f)                                                                            \
  X(acos##f(x)) X(asin##f(x)) X(atan##f(x)) X(atan2##f(x, y)) X(ceil##f(y)) X(copysign##f(x, y))   \
  X(cos##f(y)) X(cosh##f(y)) X(exp##f(y)) X(exp10##f(y)) X(exp2##f(y)) X(fabs##f(y))               \
  X(floor##f(y)) X(fma##f(x, y, x)) X(fmax##f(x, y)) X(fmin##f(x, y)) X(log##f(x)) X(log10##f(x))  \
  X(log2##f(x)) X(nearbyint##f(y)) X(pow##f(x, y)) X(pow##f(y, 2)) X(pow##f(2, y)) X(rint##f(y))   \
  X(round##f(y)) X(sin##f(y * 1000)) X(sinh##f(y)) X(sqrt##f(x)) X(tan##f(x)) X(tanh##f(y))        \
  X(trunc##f(y)) X(acosh##f(1 + x)) X(asinh##f(y)) X(atanh##f(x)) X(cbrt##f(y)) X(erf##f(y))       \
  X(erfc##f(y)) X(expm1##f(y)) X(fdim##f(x, y)) X(fmod##f(y * 1048576, x)) X(hypot##f(x, y))       \
  X(ilogb##f(x)) X(j0##f(x)) X(j1##f(x)) X(jn##f(2, x)) X(ldexp##f(x, k)) X(lgamma##f(x))          \
  X(log1p##f(x)) X(logb##f(x)) X(nextafter##f(x, y)) X(remainder##f(y, x)) X(scalbn##f(x, k))      \
  X(tgamma##f(x)) X(y0##f(x)) X(y1##f(x)) X(yn##f(2, x)) X(lround##f(y)) X(llround##f(y))          \
  X(lrint##f(y)) X(llrint##f(y)) X(__builtin_powi##f(x, k)) X(__builtin_powi##f(x, 3))             \
  X(frexp##f(y, &whole)) X(whole) X(modf##f(y, &part)) X(part) X(remquo##f(y, x, &whole))          \
  X((sincos##f(y, &part, &other), part)) X(other) X(!isnan(y / x)) X(!signbit(y))

#define STORE(value) *out++ = value;
#define NAME(value) #value,
static const char *const names[] = {FUNCTIONS(NAME, ) FUNCTIONS(NAME, f)};
enum { count = sizeof names / sizeof *names, points = 12 };

static void in_double(double x, double y, int k, double *out) {
  double part, other;
  int whole;
  FUNCTIONS(STORE, )
}

static void in_float(float x, float y, int k, double *out) {
  float part, other;
  int whole;
  FUNCTIONS(STORE, f)
}

static void evaluate(int i, double *out) {
  in_double((i + 1) / 16.0, (i - 5) * 0.625, i - 4, out);
  in_float((i + 1) / 16.0f, (i - 5) * 0.625f, i - 4, out + count / 2);
}

int main(void) {
  double got[points][count], want[count];
#pragma acc parallel loop copyout(got)
  for (int i = 0; i < points; i++)
    evaluate(i, got[i]);
  int wrong = 0;
  for (int i = 0; i < points; i++) {
    evaluate(i, want);
    for (int f = 0; f < count; f++) {
      if (fabs(got[i][f] - want[f]) <= (f < count / 2 ? 1e-13 : 1e-5) * (fabs(want[f]) + 0.1))
        continue;
      printf("%s at point %d: %.17g, not %.17g\n", names[f], i, got[i][f], want[f]);
      wrong = 1;
    }
  }
  return wrong;
}
