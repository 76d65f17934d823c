// The host has read the vector for all iterations, so the kernel stops when a call changes it.
// names: grid every iteration seq
#include <vector>

struct Grid {
  std::vector<double> now{1}, next{2};
};
struct Step {
  virtual void on(Grid &grid) const { grid.now.swap(grid.next); }
};

static double first(Grid &grid, const Step &step, int count) {
  double seen = 0;
#pragma acc parallel loop reduction(+ : seen)
  for (int i = 0; i < count; i++) {
    step.on(grid);
    seen += grid.now[0];
  }
  return seen;
}

int main(int argc, char **) {
  Grid grid;
  return first(grid, Step(), argc) != 2;
}
