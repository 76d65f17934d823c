// As on a card, the host's traps, flushing and rounding do not reach a kernel on the emulator.
// RUN: gwcc -O2 -Ktrap=fp -Mflushz -Mdaz -acc=emu %s -o %t -lm && %t
// On the cores, a real fault does trap.
// RUN: gwcc -O2 -Ktrap=fp -acc=multicore %s -o %t.cores -lm && not --crash %t.cores 2>&1 \
// RUN:   | not grep Assertion
#include <assert.h>
#include <fenv.h>
#include <stdint.h>

int main(int count, char **words) {
  union {
    float real;
    uint32_t bits;
  } x[3] = {{count - 1}, {0x1p-126F}, {1}};
  fesetround(FE_UPWARD);
#pragma acc serial copy(x)
  {
    x[0].real = 1 / x[0].real;
    x[1].real *= 0.5F;
    x[2].real += 0x1p-30F;
  }
  assert(x[0].bits == 0x7f800000 && x[1].bits == 0x00400000 && x[2].bits == 0x3f800000);
  assert((__builtin_ia32_stmxcsr() & 0xe240) == 0xc040); // The host keeps its own mode.
  return 0;
}
