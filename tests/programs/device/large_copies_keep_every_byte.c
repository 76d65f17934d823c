// Copies of sizes around those at which a GPU's are split among threads, at odd addresses.
#include <stdlib.h>

int main(void) {
  const long sizes[] = {(8 << 20) - 1, 8 << 20, (19 << 20) + 3};
  unsigned char *bytes = malloc(20 << 20);
  for (int s = 0; s < 3; s++) {
    const long n = sizes[s];
    for (long i = 0; i < n + 6; i++)
      bytes[i] = i % 251;
#pragma acc parallel loop copy(bytes[3:n]) async(s)
    for (long i = 3; i < n + 3; i += 1000)
      bytes[i] += 1;
#pragma acc wait
    for (long i = 0; i < n + 6; i++)
      if (bytes[i] != i % 251 + (i % 1000 == 3 && i < n + 3))
        return 1;
  }
  free(bytes);
  return 0;
}
