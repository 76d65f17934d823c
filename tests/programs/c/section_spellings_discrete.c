// Each way to write a section moves exactly the elements that it names.
// test-flags: -w
enum { R = 4, C = 6 };
struct holder { int pad, cells[C]; };
static const int weights[C] = {1, 2, 3, 4, 5, 6};

static void whole_parameter(int grid[R][C]) {
#pragma acc parallel loop collapse(2) present_or_copy(grid) pcopy(weights)
  for (int r = 0; r < R; r++)
    for (int c = 0; c < C; c++) grid[r][c] = weights[c];
}

#define FETCH(item) _Pragma(#item)

int main(int argc, char **argv) {
  (void)argv;
  int grid[R][C], extent = C + argc - 1, line[extent], bad = 0;
  struct holder h = {0};
  whole_parameter(grid);
  for (int c = 0; c < C; c++) line[c] = 0;
  extent = 1; // The array keeps the extent that it was declared with.
#pragma acc data copyin(grid, line, h)
  {
#pragma acc parallel loop
    for (int c = 0; c < C; c++) {
      for (int r = 0; r < R; r++) grid[r][c] += 10;
      line[c] = h.cells[c] = 10;
    }
#pragma acc update self(grid[0][:2]) host(grid[2:][argc ? 4 : 0:])
    FETCH(acc update self(line[3:], h.cells[1]))
#pragma acc update self(grid[1]) if(argc > 5)
  }
  for (int c = 0; c < C; c++) {
    for (int r = 0; r < R; r++)
      bad += grid[r][c] != c + 1 + ((r == 0 && c < 2) || (r >= 2 && c >= 4) ? 10 : 0);
    bad += line[c] != (c >= 3 ? 10 : 0) || h.cells[c] != (c == 1 ? 10 : 0);
  }
  return bad != 0;
}

// test-warns: 35 36
