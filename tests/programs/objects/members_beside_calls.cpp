// The host reads the members that every iteration uses. A virtual call may change any other.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(condition) ((condition) ? (void)0 : (std::printf("line %d\n", __LINE__), std::exit(1)))
constexpr int n = 64;

struct Grid;
struct Step {
  virtual double of(Grid &grid, int i) const = 0;
};

struct Grid {
  int n = 500;
  std::vector<double> u[2]{std::vector<double>(n, 1), std::vector<double>(n, 2)};

  void everywhere(const Step &step) {
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      for (int k = 0; k < 2; k++)
        u[k][i] += step.of(*this, i);
  }
  double inOneIteration(const Step &step, int chosen) {
    double seen[1];
#pragma acc parallel loop copyout(seen)
    for (int i = 0; i < 100; i++)
      if (i == chosen) {
        step.of(*this, i);
        seen[0] = u[0][3];
      }
    return seen[0];
  }
  double alone(const Step &step) {
    double seen[1];
#pragma acc parallel loop copyout(seen) // test-launches: parallel one-gang (one iteration)
    for (int i = 0; i < 1; i++) {
      step.of(*this, i);
      seen[0] = u[0][3];
    }
    return seen[0];
  }
};

struct Ramp : Step {
  double of(Grid &grid, int i) const override { return grid.n + i; }
};
struct Swap : Step {
  double of(Grid &grid, int) const override {
    grid.u[0].swap(grid.u[1]);
    return 0;
  }
};

int main() {
  Grid grid;
  grid.everywhere(Ramp());
  CHECK(grid.u[0][3] == 504 && grid.u[1][499] == 1001);
  CHECK(grid.inOneIteration(Swap(), 7) == 505);
  CHECK(grid.alone(Swap()) == 504);
}
