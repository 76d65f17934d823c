// Declared reductions keep every contribution when inner loops end early, and loops that run in
// order keep their variables from one iteration to the next.
#include <stdio.h>
enum { N = 900, W = 8 };
static int a[N * W], b[N];
#define CHECK(c) if (!(c)) { printf("line %d: %s\n", __LINE__, #c); bad = 1; }

int main(void) {
  int bad = 0, found = 0, most = 0, total = 0, previous, trips = 0, inRow;
  for (int i = 0; i < N * W; i++) a[i] = i == 77 * W + 2 ? 500 : i % 7;
#pragma acc parallel loop reduction(||:found)
  for (int i = 0; i < N; i++)
    for (int j = 0; j < W && !found; j++)
      if (a[i * W + j] == 500) found = 1;
#pragma acc parallel loop reduction(max:most)
  for (int i = 0; i < N; i++) {
    int j = 0;
    do {
      if (j < 3 && a[i * W + j] > most) most = a[i * W + j];
      if (j > 4 && a[i * W + j] >= 0) break;
    } while (++j < W);
  }
  CHECK(found == 1 && most == 500)

#pragma acc serial loop copy(total) copyout(total) reduction(+:total)
  for (int i = 0; i < N; i++) b[i] = total += 2;
  CHECK(total == 2 * N && b[N - 1] == 2 * N)
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
#pragma acc loop seq private(previous)
    for (int j = 0; j < W; j++) {
      if (j == 0) previous = i;
      b[i] = previous++;
    }
  }
  CHECK(b[10] == 10 + W - 1)

#pragma acc parallel loop reduction(+:trips)
  for (unsigned char q = 250; q != 4; q++) trips++;
#pragma acc parallel
  {
    trips = 0; // Its own copy.
#pragma acc loop
    for (int i = 0; i < N; i++) b[i] = trips;
  }
  CHECK(trips == 10 && b[5] == 0)

#pragma acc parallel loop gang
  for (int i = 0; i < 9; i++) {
    inRow = 0;
#pragma acc loop vector
    for (int j = 0; j < 100 + i; j++) {
#pragma acc atomic
      inRow++;
    }
    b[i] = inRow;
  }
  CHECK(b[0] == 100 && b[8] == 108)
  return bad;
}
