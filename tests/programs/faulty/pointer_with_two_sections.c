// Wrong: nothing says which of the two sections the loop uses.
// names: field several sections
#include <stdlib.h>

int main(void) {
  int *field = calloc(100, sizeof *field), place[2] = {51, 55};
#pragma acc enter data copyin(field[0:10])
#pragma acc enter data copyin(field[50:10])
#pragma acc parallel loop
  for (int i = 0; i < 2; i++)
    field[place[i]] = i;
  return 0;
}
