// Every quotient of zeros, denormal numbers, infinities and NaNs has the bits that the host gives it.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { KINDS = 9, COUNT = 2 * KINDS, PAIRS = COUNT * COUNT };

static double numbers[COUNT] = {0, DBL_TRUE_MIN, 0x1p-1042, DBL_MIN, 1, 3, DBL_MAX, INFINITY, NAN};
static float narrow[COUNT] = {0, FLT_TRUE_MIN, 0x1p-130f, FLT_MIN, 1, 3, FLT_MAX, INFINITY, NAN};
static double quotients[PAIRS], narrow_quotients[PAIRS];
static int bad;

static void expect(double top, double bottom, double got, double want) {
  if (isnan(want) ? !isnan(got) : memcmp(&got, &want, sizeof got) != 0)
    bad++, printf("%a / %a is %a, not %a\n", top, bottom, got, want);
}

int main(void) {
  for (int i = 0; i < KINDS; i++) numbers[KINDS + i] = -numbers[i], narrow[KINDS + i] = -narrow[i];
#pragma acc parallel loop copyin(numbers, narrow) copyout(quotients, narrow_quotients)
  for (int at = 0; at < PAIRS; at++) {
    quotients[at] = numbers[at / COUNT] / numbers[at % COUNT];
    narrow_quotients[at] = narrow[at / COUNT] / narrow[at % COUNT];
  }
  for (int at = 0; at < PAIRS; at++) {
    const int i = at / COUNT, j = at % COUNT;
    expect(numbers[i], numbers[j], quotients[at], numbers[i] / numbers[j]);
    expect(narrow[i], narrow[j], narrow_quotients[at], narrow[i] / narrow[j]);
  }
  return bad != 0;
}
