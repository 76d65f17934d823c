// The complex functions in every quadrant, and on both sides of their branch cuts.
#include <complex.h>
#include <math.h>
#include <stdio.h>

#define FUNCTIONS(X, f)                                                                            \
  X(z * w) X(z / w) X(w / z) X(cabs##f(z)) X(carg##f(z)) X(conj##f(z)) X(cproj##f(z))              \
  X(cexp##f(z)) X(clog##f(z)) X(csqrt##f(z)) X(cpow##f(z, w)) X(csin##f(z)) X(ccos##f(z))          \
  X(ctan##f(z)) X(csinh##f(z)) X(ccosh##f(z)) X(ctanh##f(z)) X(casin##f(z)) X(cacos##f(z))         \
  X(catan##f(z)) X(casinh##f(z)) X(cacosh##f(z)) X(catanh##f(z))

#define STORE(value) *out++ = value;
#define NAME(value) #value,
static const char *const names[] = {FUNCTIONS(NAME, ) FUNCTIONS(NAME, f)};
static const double parts[] = {-2.5, -0.75, -0.0, 0.0, 1e-9, 0.5, 3};
enum { count = sizeof names / sizeof *names, side = sizeof parts / sizeof *parts };

static void in_double(double complex z, double complex w, double complex *out) { FUNCTIONS(STORE, ) }
static void in_float(float complex z, float complex w, double complex *out) { FUNCTIONS(STORE, f) }

static void evaluate(int i, double complex *out) {
  double complex z = __builtin_complex(parts[i / side], parts[i % side]);
  if (z == 0)
    z = 0.25;
  in_double(z, 1.5 - 0.5 * I, out);
  in_float(z, 1.5 - 0.5 * I, out + count / 2);
}

int main(void) {
  double complex got[side * side][count], want[count];
#pragma acc parallel loop copyout(got)
  for (int i = 0; i < side * side; i++)
    evaluate(i, got[i]);
  int wrong = 0;
  for (int i = 0; i < side * side; i++) {
    evaluate(i, want);
    for (int f = 0; f < count; f++) {
      if (cabs(got[i][f] - want[f]) <= (f < count / 2 ? 1e-13 : 1e-5) * cabs(want[f]))
        continue;
      printf("%s at (%g,%g): (%g,%g), not (%g,%g)\n", names[f], parts[i / side], parts[i % side],
             creal(got[i][f]), cimag(got[i][f]), creal(want[f]), cimag(want[f]));
      wrong = 1;
    }
  }
  return wrong;
}
