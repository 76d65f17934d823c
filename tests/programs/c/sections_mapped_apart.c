// Two parts of one array are on the device, each by itself, and a construct uses one of them.
#include <stdlib.h>

int main(void) {
  int *p = calloc(100, sizeof *p), a[100] = {0}, place[10];
  for (int i = 0; i < 10; i++)
    place[i] = 59 - i;
#pragma acc enter data copyin(a[0:10])
#pragma acc data copy(p[0:10], a[50:10])
  {
#pragma acc data copy(p[50:10])
    {
#pragma acc parallel loop
      for (int i = 0; i < 10; i++)
        p[i] += 1;
#pragma acc parallel loop
      for (int i = 50; i < 60; i++)
        p[i] += 2;
#pragma acc parallel loop present(p[50:10])
      for (int i = 0; i < 10; i++)
        a[place[i]] = p[place[i]] + 1;
    }
  }
#pragma acc exit data delete(a[0:10])
  for (int i = 0; i < 100; i++)
    if (p[i] != (i < 10) + 2 * (i / 10 == 5) || a[i] != 3 * (i / 10 == 5))
      return 1;
  return 0;
}
