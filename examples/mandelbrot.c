// Measures the area of the Mandelbrot set by counting the points of a grid that never escape.
// One directive makes the loops parallel.
#include <stdio.h>
#include <time.h>

enum { SIDE = 1500, STEPS = 400 };

static int stays_bounded(double re, double im) {
  double x = 0, y = 0;
  for (int step = 0; step < STEPS; step++) {
    double next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
    if (x * x + y * y > 4) return 0;
  }
  return 1;
}

static double area(int side) {
  long inside = 0;
#pragma acc parallel loop collapse(2) reduction(+:inside)
  for (int row = 0; row < side; row++)
    for (int column = 0; column < side; column++)
      inside += stays_bounded(-2 + 2.5 * column / side, -1.25 + 2.5 * row / side);
  return 2.5 * 2.5 * inside / ((double)side * side);
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(void) {
  area(1); // The first region starts the device.
  double start = now();
  double result = area(SIDE);
  printf("result %.3f\nseconds %.4f\n", result, now() - start);
}
