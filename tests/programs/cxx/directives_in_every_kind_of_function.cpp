// Directives work in global and generic lambdas, local classes, class templates and friends.
#include <utility>

constexpr int n = 64;
int counter;

auto fill = [](int *a, int value) {
#pragma acc parallel loop copyout(a[0:n])
  for (int i = 0; i < n; i++) a[i] = value + i;
};

// Nothing in the atomic statement depends on the parameter.
template <int Count> void count() {
#pragma acc parallel loop copy(counter)
  for (int i = 0; i < Count; i++) {
#pragma acc atomic
    counter++;
  }
}

namespace inner {
template <typename T> struct Base { T cells[n]; };
template <typename T, int Depth> struct Grid : Base<T> {
  T total() const {
    T sum = 0;
#pragma acc parallel loop collapse(Depth) reduction(+:sum) copyin(this->cells)
    for (int i = 0; i < 8; i++)
      for (int j = 0; j < 8; j++) sum += this->cells[8 * i + j];
    return sum;
  }
  friend void negate(Grid &grid) {
#pragma acc kernels loop copy(grid.cells[:])
    for (int i = 0; i < n; i++) grid.cells[i] = -grid.cells[i];
  }
};
} // namespace inner

int main() {
  inner::Grid<int, 2> grid;
  fill(grid.cells, 1);
  negate(grid);
  count<5>();
  count<70>();

  auto [scale, shift] = std::pair(3, 4);
  int a[n];
  auto affine = [&a](auto by, auto plus) {
#pragma acc parallel loop copyout(a)
    for (int i = 0; i < n; i++) a[i] = by * i + plus;
  };
  affine(2.0, 1);
  int bad = a[n - 1] != 2 * n - 1;
#pragma acc parallel loop copy(a)
  for (int i = 0; i < n; i++) a[i] = scale * i + shift;
  struct Local {
    static int last(const int (&values)[n]) {
      int found;
#pragma acc serial copyout(found)
      found = values[n - 1];
      return found;
    }
  };
  return bad | (Local::last(a) != 3 * n + 1) << 1 | (counter != 75) << 2 |
         (grid.total() != -n * (n + 1) / 2) << 3;
}
