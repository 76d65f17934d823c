// A loop of the host around one construct means the same whether or not its kernel runs the loop.
// Each case runs on the device, and then on the host under a false `if`.
// test-differs: 89
#include <stdio.h>
#include <string.h>

enum { N = 21, W = 37, SIZE = N * W };
#define AT(k, i) ((k) * w + (i))
#define ARGUMENTS int on, int n, int w, int *x, int *y

static int last;

static void downwards(ARGUMENTS) {
  int k, above = -1;
#pragma acc data copy(x[0:SIZE]) if(on)
  for (k = n - 2; k >= 0; k--) {
    above = k + 1;
#pragma acc parallel loop present(x[0:SIZE]) if(on)
    for (int i = 0; i < w; i++) x[AT(k, i)] = (x[AT(k, i)] + 3 * x[AT(above, i)] + k) & 127;
  }
  last = 100 * k + above;
}

// A second entry to the loop starts afresh, and `scale` starts each pass with the host's value.
static void twice(ARGUMENTS) {
  int scale = 2;
#pragma acc enter data copyin(x[0:SIZE]) if(on)
  for (int round = 1; round < 3; round++)
    for (long k = round; k < n; k += 2) {
#pragma acc parallel firstprivate(scale) async(1) if(on)
      {
        scale += 1;
#pragma acc loop
        for (int i = 0; i < w; i++) x[AT(k, i)] = (x[AT(k, i)] + scale * x[AT(k - 1, i)]) & 127;
      }
    }
#pragma acc exit data copyout(x[0:SIZE]) wait(1) if(on)
}

// Each pass copies the data in, so it never sees what the last has stored in `y`.
static void copied(ARGUMENTS) {
  for (int k = 1; k < n; k++) {
#pragma acc parallel loop copy(x[0:SIZE]) copyin(y[0:SIZE]) if(on)
    for (int i = 0; i < w; i++) {
      x[AT(k, i)] = y[AT(k - 1, i)];
      if (on) y[AT(k, i)] = -1;
    }
  }
}

// The device has each row by itself.
static void in_pieces(ARGUMENTS) {
  for (int k = 0; k < n; k++) {
#pragma acc enter data copyin(x[k * w:w]) if(on)
  }
  for (int k = 0; k < n; k++) {
#pragma acc parallel loop if(on)
    for (int i = 0; i < w; i++) x[AT(k, i)] += k;
  }
  for (int k = 0; k < n; k++) {
#pragma acc exit data copyout(x[k * w:w]) if(on)
  }
}

// The arrays are apart in the first pass alone.
static void overlapping(ARGUMENTS) {
  int *z = x + 1;
#pragma acc data copy(x[0:SIZE]) if(on)
  for (int k = 1; k < n - 1; k++) {
#pragma acc parallel loop if(on)
    for (int i = 0; i < w - 1; i++) x[AT(k, i)] = (x[AT(k, i)] + z[AT(k - 1, i)]) & 127;
  }
}

// Each pass needs the whole of the last.
static void mirrored(ARGUMENTS) {
#pragma acc data copy(x[0:SIZE]) if(on)
  for (int k = 1; k < n; k++) {
#pragma acc parallel loop if(on)
    for (int i = 0; i < W; i++) x[k * W + i] = (x[k * W + i] + x[k * W - 1 - i]) & 127;
  }
}

// The device's copy of the variable does not follow the host's.
static void stale(ARGUMENTS) {
  int k = 1, fixed = 1;
#pragma acc data copy(x[0:SIZE]) copyin(k) if(on)
  for (k = 1; k < n; k++) {
#pragma acc kernels loop independent if(on)
    for (int i = 0; i < w; i++) x[AT(on ? k : fixed, i)] += 1;
  }
}

// Atomic accesses may come in any order within a pass, but not before those of the last pass.
static void relayed(ARGUMENTS) {
#pragma acc data copy(x[0:SIZE]) if(on)
  for (int k = 1; k < n; k++) {
#pragma acc parallel loop if(on)
    for (int i = 0; i < w; i++) {
      int before;
#pragma acc atomic read
      before = x[AT(k - 1, w - 1 - i)];
#pragma acc atomic write
      x[AT(k, i)] = before + 1;
    }
  }
}

// Nor do updates by different operators commute.
static void masked(ARGUMENTS) {
#pragma acc data copy(x[0:SIZE]) if(on)
  for (int k = 1; k < n; k++) {
#pragma acc parallel loop if(on)
    for (int i = 0; i < w; i++) {
#pragma acc atomic update
      x[AT(k, i)] += 77;
#pragma acc atomic update
      x[AT(k - 1, w - 1 - i)] &= 21;
    }
  }
}

int main(void) {
  void (*const cases[])(ARGUMENTS) = {downwards, twice, copied, in_pieces, overlapping, mirrored, stale,
                                      relayed, masked};
  const int lengths[] = {0, 2, 3, N};
  static int x[2][SIZE], y[2][SIZE];
  int bad = 0;
  for (int each = 0; each < 9; each++)
    for (int length = 0; length < 4; length++) {
      int lasts[2];
      for (int on = 0; on < 2; on++) {
        for (int i = 0; i < SIZE; i++) x[on][i] = i * 37 % 101, y[on][i] = i % 13;
        cases[each](on, lengths[length], W, x[on], y[on]);
        lasts[on] = last;
      }
      if (memcmp(x[0], x[1], sizeof x[0]) || memcmp(y[0], y[1], sizeof y[0]) || lasts[0] != lasts[1])
        bad = printf("case %d is wrong for %d planes\n", each, lengths[length]);
    }
  return bad != 0;
}
