// On the host, a `target` construct may use a restrict pointer beside one that is derived from it.
// RUN: gwcc -mp -O2 %s -o %t && %t
__attribute__((noinline)) void count(int *restrict from, int n) {
  int *to = from + 1;
#pragma omp target map(from[0:n + 1])
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}

int numbers[1001];
int main(void) {
  count(numbers, 1000);
  return numbers[1000] != 1000;
}
