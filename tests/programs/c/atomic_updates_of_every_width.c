// Atomic updates lose nothing, whether one instruction does them or a loop around a swap.
enum { N = 3000 };

int main(void) {
  struct { unsigned char byte, beside; short half; } s = {0, 77, 0};
  unsigned product = 1, expected = 1;
  float sum = 0;
  double largest = -1, fused = 0;
  _Complex float z = 0;
#pragma acc parallel loop copy(s, product, sum, largest, fused, z)
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    s.byte++;
#pragma acc atomic
    s.half = s.half - (i % 2 ? 1 : 3);
#pragma acc atomic
    product *= 2 * i + 1;
#pragma acc atomic
    sum += 0.5;
#pragma acc atomic
    largest = __builtin_fmax(largest, i * 7 % N);
#pragma acc atomic
    fused -= 0.25 * i;
#pragma acc atomic
    z += __builtin_complex(1.0f, 2.0f);
  }
  for (int i = 0; i < N; i++) expected *= 2 * i + 1;
  return (s.byte != N % 256 || s.beside != 77) | (s.half != -2 * N) << 1 |
         (product != expected) << 2 | (sum != N / 2) << 3 | (largest != N - 1) << 4 |
         (fused != -0.125 * N * (N - 1)) << 5 | (__real__ z != N || __imag__ z != 2 * N) << 6;
}
