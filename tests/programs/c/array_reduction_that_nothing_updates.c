// A reduction that never happens leaves its array as it was, also in a nest with short rows.
enum { counting = 0 };

int main(void) {
  int grid[3][3], products[2] = {2, 3};
#pragma acc parallel loop collapse(2) reduction(* : products) copyout(grid)
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++) {
      grid[j][i] = i + j;
      if (counting)
        products[i % 2] *= 2;
    }
  return products[0] != 2 || products[1] != 3 || grid[2][2] != 4;
}
